"""Telling a demand from reference material, so that a judge is not paid to read a project's directory listing."""

import re

_CODE = re.compile(r"`[^`]+`|\]\([^)]*\)|https?://\S+")
_DEMANDS = re.compile(
    r"(?i)\b(?:always|never|must|should|shall|do not|don['’]t|avoid|prefer\w*|instead|rather than|only|required?|"
    r"forbidden|banned|allowed|make sure|needs? to|ha(?:s|ve) to|before|after)\b"
    r"|(?:^|[.:;,!—-]\s+)(?:no|use|run|add|keep|write|put|place|read|check|update|create|follow|ensure|call|wrap|name|"
    r"commit|push|test|apply|include|pass|set|ask|leave|remove|delete|verify|import|handle|return|log|open|sign)\s"
)
_LIMITS = re.compile(r"\A\[[^\]]*\] ")
_IN_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|and|for|with|of|to|from|via|by|it|when|or)\b")
_ENTRY = re.compile(r"\||`[^`]+`\s*(?:[-–—:(→]|$)|[^:`]{1,40}:\s*`")
_SITUATION = re.compile(
    r"(?i)^\W*(?:when(?:ever)?|if|while|during|in case|for)\b"
    r"|\b(?:unless|except|only|optional\w*)\b|如果|除非|仅|若|可选|时\W*$"
)
FEWEST_WORDS = 4


def names_a_situation(heading: str) -> bool:
    """Such as "When reviewing a PR": what stands under it holds only then."""
    return bool(_SITUATION.search(heading))


def is_material(text: str) -> bool:
    """It only describes or shows. In a language whose demands we cannot tell, only its shape says so."""
    text = _LIMITS.sub("", text.replace("**", ""))
    prose = _CODE.sub(" ", text)
    if _DEMANDS.search(prose):
        return False
    is_a_label = prose.isascii() and len(re.findall(r"\w+", prose)) < FEWEST_WORDS
    return is_a_label or 2 * len(prose) < len(text) or bool(_ENTRY.match(text) or _IN_ENGLISH.search(prose))
