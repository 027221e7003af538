"""The hooks' own files: the briefing, the spool and the fault log."""
