"""The ledger: its file, its migrations, and all its SQL, in a module for each kind of record."""
