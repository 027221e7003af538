"""A shell line cut into words and operators, as Bash cuts it. No text is an error, and time grows with length alone.

The parsing libraries either misread valid lines, or take longer to start than a tool hook has.
"""

import re

MOST_TOKENS = 20_000
MOST_NESTING = 24

_BLANK = re.compile(r"(?:[ \t]+|\\\n|#[^\n]*)*+")
_OPERATOR = re.compile(r"\d{0,3}(<<<|<<-?|>[>&|]|<[&>]|[<>](?!\())|&>>?|&&|\|[|&]?|;;?&?|[&()\n]")
_PLAIN = re.compile(r"(?:[^ \t\n|&;()<>'\"\\$`]+|\$\{[^{}$`'\"]*\})++")
_QUOTED = re.compile(r'[^"\\$`]+')
_BEGIN_A_COMMAND = ("then", "do", "else", "{", "!")


class Word:
    def __init__(self) -> None:
        self.text = ""  # without its quotes; of a heredoc, its body
        self.bare = True  # nothing in it was quoted, so it may be a keyword
        self.inner: list[list[Token]] = []  # the commands that are substituted into it


Token = Word | str


class Scanner:
    def __init__(self, text: str, depth: int = 0, left: int = MOST_TOKENS) -> None:
        self.text, self.at, self.depth = text, 0, depth
        self.prose: list[tuple[int, int]] = []  # where quoted text and heredocs lie
        self.left = left  # tokens that may still be read, in this text and those within it

    def tokens(self, *, nested: bool = False) -> list[Token]:
        """To the end of the text or, if `nested`, to the bracket that closes a substitution."""
        text, cases = self.text, 0
        found: list[Token] = []
        brackets: list[bool] = []  # the open ones; true where it is arithmetic, in which `<<` is a shift
        heredocs: list[tuple[Word, bool]] = []
        while (blank := _BLANK.match(text, self.at)) and blank.end() < len(text) and self.left > 0:
            self.at, self.left = blank.end(), self.left - 1
            last = found[-1] if found else ""
            if not (operator := _OPERATOR.match(text, self.at)):
                found.append(word := self._word())
                if last in ("<<", "<<-") and not any(brackets):
                    heredocs.append((word, last == "<<-"))
                elif word.bare and (isinstance(last, str) or last.text in _BEGIN_A_COMMAND):
                    cases += (word.text == "case") - (word.text == "esac")
                continue
            self.at, sign = operator.end(), operator[1] or operator[0]
            if sign == "(" and len(brackets) < MOST_NESTING:
                brackets.append(text[self.at - 2 : self.at] == "((")
            elif sign == ")" and brackets:
                brackets.pop()
            elif sign == ")" and nested and cases <= 0:
                return found
            elif sign == "\n":
                for word, indented in heredocs:
                    self._heredoc(word, indented=indented, nested=nested)
                heredocs.clear()
            found.append(sign)
        self.at = len(text)
        return found

    def _word(self) -> Word:
        text, word, parts = self.text, Word(), []
        while self.at < len(text):
            start = self.at
            if plain := _PLAIN.match(text, start):
                self.at = plain.end()
                parts.append(plain[0])
                continue
            sign = text[start]
            if sign in "<>" and text[start + 1 : start + 2] == "(":
                parts.append(self._substitution(word))
            elif sign in " \t\n|&;()<>":
                break
            elif text.startswith("\\\n", start):
                self.at += 2
                continue
            elif sign == "\\":
                self.at += 2
                parts.append(text[start + 1 : self.at])
            elif sign == "'":
                parts.append(self._until("'", start + 1, escapes=False))
            elif text.startswith("$'", start):
                parts.append(self._until("'", start + 2, escapes=True).replace("\\'", "'").replace("\\n", "\n"))
            elif sign == '"':
                self.at += 1
                parts.append(self._quoted(word, closer='"'))
            else:
                parts.append(self._substitution(word))
            word.bare = False
        word.text = "".join(parts)
        return word

    def _until(self, closer: str, start: int, *, escapes: bool) -> str:
        if escapes:
            inside = re.compile(rf"(?s)(?:[^\\{closer}]+|\\.)*+").match(self.text, start)
            end = inside.end() if inside else start
        elif (end := self.text.find(closer, start)) < 0:
            end = len(self.text)
        self.at = end + 1
        self.prose.append((start, end))
        return self.text[start:end]

    def _quoted(self, word: Word, closer: str) -> str:
        """Text in which only substitutions and escapes are special. With no `closer` it is a heredoc's body."""
        text, parts, start, substituted = self.text, [], self.at, len(word.inner)
        while self.at < len(text) and text[self.at] != closer:
            if plain := _QUOTED.match(text, self.at):
                self.at = plain.end()
                parts.append(plain[0])
            elif text[self.at] == "\\":
                pair, self.at = text[self.at : self.at + 2], self.at + 2
                parts.append("" if pair == "\\\n" else pair[1:] if pair[1:] in ("\\", "$", "`", closer) else pair)
            else:
                parts.append(self._substitution(word))
        if len(word.inner) == substituted:
            self.prose.append((start, self.at))
        self.at += 1
        return "".join(parts)

    def _substitution(self, word: Word) -> str:
        """As it is written. A sign that opens none is taken as it stands."""
        text, start = self.text, self.at
        self.at += 1
        self.left -= text[start + 1 : start + 2] == "(" or text[start] == "`"
        if self.left <= 0:
            self.at = len(text)
        if self.depth >= MOST_NESTING or self.left <= 0:
            return text[start]
        if text[start] == "`":
            inside = re.sub(r"\\([\\$`])", r"\1", self._until("`", start + 1, escapes=True))
            self.prose.pop()
            word.inner.append((scanner := self._within(inside)).tokens())
            self.left = scanner.left
        elif text[start] in "$<>" and text[start + 1 : start + 2] == "(":
            self.at, self.depth = start + 2, self.depth + 1
            word.inner.append(self.tokens(nested=True))
            self.depth -= 1
        return text[start : self.at]

    def _heredoc(self, word: Word, *, indented: bool, nested: bool) -> None:
        text, start, end, closer = self.text, self.at, self.at, word.text
        while end < len(text):
            after = text.find("\n", end) + 1 or len(text) + 1
            line = text[end : after - 1].lstrip("\t" if indented else "")
            if line == closer or (nested and line.startswith(f"{closer})")):
                self.at = after if line == closer else after - 1 - len(line) + len(closer)
                break
            self.at = end = after
        word.text = text[start:end]
        self.prose.append((start, min(end, len(text)) - 1))
        if word.bare and ("$(" in word.text or "`" in word.text):
            word.text = (scanner := self._within(word.text))._quoted(word, closer="")
            self.left = scanner.left

    def _within(self, text: str) -> "Scanner":
        return Scanner(text, self.depth + 1, self.left)


def shortened(line: str, most: int) -> str:
    """Cuts long messages and heredocs first, so that what is left still parses and keeps its options."""
    if len(line) <= most:
        return line
    (scanner := Scanner(line)).tokens()
    for keep in (most // 2, most // 8, most // 50):
        parts, at = [], 0
        for start, end in sorted(scanner.prose):
            if end - start > keep + 1 and start >= at:
                parts += [line[at : start + keep].rstrip("\\"), "…"]
                at = end
        if len(cut := "".join([*parts, line[at:]])) <= most:
            break
    return cut[:most]


def from_powershell(line: str) -> str:
    """A line of Bash with the same plain commands."""

    def piece(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] in "'\"@":
            return "'" + text.strip("@")[1:-1].replace("'", "") + "'"
        if text.endswith("{") and len(text) > 1:
            return " && { "
        return {"{": "; { ", "}": "; }", "\\": "/", "`\n": " "}.get(text, text[1:] if text[0] == "`" else "")

    quoted = r"""@'\n.*?(?:\n'@|\Z)|@"\n.*?(?:\n"@|\Z)|'[^']*'|"(?:[^"`]+|`.)*+"?"""
    succeeded = r"[;\n] {0,40}if ?\( ?(?:\$\?|\$LASTEXITCODE -eq 0) ?\)\s{0,9}\{"
    called = r"(?<![&>])&(?= +['\"$.\w])"
    return re.sub(rf"(?si){quoted}|{succeeded}|{called}|`\n|`\w|#[^\n]*|[{{}}\\]", piece, line)
