"""Looking after a home: its keys, its files, their backups and the doctor's checks."""
