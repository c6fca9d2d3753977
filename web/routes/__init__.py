"""The API's routes, a module for each subject. A handler's annotations are its contract."""
