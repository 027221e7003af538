"""What a person does to rules, proposals, groups and settings."""
