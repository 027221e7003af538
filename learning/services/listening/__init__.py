"""What hooks and agents pass on: messages, reports and typed commands."""
