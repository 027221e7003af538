"""How much hooks keep, and how much we put into a file that agents load."""

MOST_PAYLOAD_BYTES = 8_000_000
MOST_TESTED_BYTES = 1_000_000  # of one command, or of the text of one edit
MOST_MESSAGE_CHARACTERS = 20_000  # beyond this a message is pasted material
MOST_NAME_CHARACTERS = 300
MOST_RULE_IDS = 2_000
TURN_END_CHARACTERS = 1_500
SESSION_OUTPUT_CHARACTERS = 12_000

RULE_FILE_BYTES = 40_000  # our own bound, for an agent that documents none
