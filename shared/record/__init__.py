"""The signed record: its export, its verification and its scoreboard."""
