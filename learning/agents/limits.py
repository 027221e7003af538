"""How much agents load, and how much hooks keep."""

MOST_PAYLOAD_BYTES = 8_000_000
MOST_MESSAGE_CHARACTERS = 20_000  # beyond this a message is pasted material
MOST_NAME_CHARACTERS = 300
MOST_RULE_IDS = 2_000
TURN_END_CHARACTERS = 1_500
SESSION_OUTPUT_CHARACTERS = 12_000

AGENTS_MD_BYTES = 32 * 1024  # Codex stops reading here
RULE_FILE_BYTES = 40_000  # our own bound: Claude Code and Cursor document none
CONTEXT_CHARACTERS = 9_000  # Claude Code cuts a hook's context at 10,000; the rest is for notices
CODEX_CONTEXT_BYTES = 7_000  # Codex cuts at about 2,500 tokens, and a Chinese character is 3 bytes and a token
