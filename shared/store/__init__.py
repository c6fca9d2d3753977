"""The SQLite store: its schema, and one repository per subject. A table has one writer."""
