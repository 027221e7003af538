"""The boundary behind which meaning is judged. Counting, gating and writing stay in code."""
