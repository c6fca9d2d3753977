"""The subcommands of `mesh`, a file for each subject."""
