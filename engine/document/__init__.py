"""The open work: its edits, its fit and its file, as state machines that know no window."""
