"""The simple commands of a shell line: where each runs, what must succeed before it, and whether its status shows."""

import posixpath
import re
from functools import lru_cache

from learning.guards.commands import folder_option, program_of, unwrapped
from learning.guards.shell_tokens import MOST_NESTING, MOST_TOKENS, Scanner, Token, Word, from_powershell

MOST_JOINED = 50  # commands remembered as having gone before one
MOST_PATH = 1_000  # characters
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
_NEVER_FAIL = ("echo", "printf", "true", ":")
_ENDS = ("then", "elif", "else", "fi", "do", "done", "}", "esac")
_CASE_ENDS = (";;", ";&", ";;&", "esac")


class SimpleCommand:
    def __init__(self, after: "Succeeded", folder: str) -> None:
        self.words: list[str] = []  # without quotes, and without `env`, `sudo` and the like in front
        self.after = after
        self.folder = folder  # from where the line starts, or absolute
        self.stdin = ""  # a heredoc, or what `echo` or `cat` pipes into it
        self.writes: list[tuple[str, bool]] = []  # the files that its output goes to, and whether it is appended
        self.shows = False  # if the line succeeded, this command did
        self.decides = False  # if the line failed, this command did or never ran

    @property
    def output(self) -> str:
        """What it prints, where the line itself tells."""
        if self.words[:1] in (["echo"], ["printf"]):
            return " ".join(word for word in self.words[1:] if word not in ("-e", "-n")).replace("\\n", "\n")
        return self.stdin if self.words[:1] in (["cat"], ["tee"]) else ""


# The commands that ran if something succeeded. True where it surely succeeded too, false where a pipe hides that.
Succeeded = list[tuple[SimpleCommand, bool]]


@lru_cache(maxsize=1024)
def simple_commands(line: str, powershell: bool = False, wrappers: tuple[str, ...] = ()) -> list[SimpleCommand]:
    """All that may run, in order."""
    line = line.replace("\r\n", "\n")
    reader = _Reader(wrappers)
    needed = [one for one, surely in reader.script(from_powershell(line) if powershell else line, []) if surely]
    for command in needed:
        command.shows = True
    if fallible := [one for one in needed if program_of(one.words[0]) not in _NEVER_FAIL]:
        fallible[-1].decides = True
    return reader.found


class _Reader:
    """Each method reads one construct, and returns what has succeeded if that has."""

    def __init__(self, wrappers: tuple[str, ...]) -> None:
        self.found: list[SimpleCommand] = []
        self.wrappers = wrappers
        self.waiting: list[Token] = []  # the next token is the last
        self.folder, self.errexit, self.pipefail, self.depth = ".", False, False, 0
        self.left = MOST_TOKENS
        self.variables: dict[str, str] = {}

    def script(self, text: str, after: Succeeded) -> Succeeded:
        if self.depth >= MOST_NESTING:
            return []
        tokens = (scanner := Scanner(text, self.depth, self.left)).tokens()
        self.left = scanner.left
        return self.apart(tokens, after)

    def apart(self, tokens: list[Token] | None, after: Succeeded) -> Succeeded:
        """In a shell of its own: these tokens, or those up to the closing bracket."""
        outer = self.waiting, self.folder, self.errexit, self.pipefail
        self.waiting = self.waiting if tokens is None else tokens[::-1]
        succeeded = self.sequence(after, (")",) if tokens is None else ())
        self.take(")")
        self.waiting, self.folder, self.errexit, self.pipefail = outer
        return succeeded

    def peek(self) -> str:
        """The next operator or possible keyword."""
        token = self.waiting[-1] if self.waiting else ""
        return token if isinstance(token, str) else token.text if token.bare else ""

    def take(self, *wanted: str) -> str:
        if (token := self.peek()) not in wanted:
            return ""
        self.waiting.pop()
        return token

    def sequence(self, after: Succeeded, ends: tuple[str, ...]) -> Succeeded:
        held: Succeeded = []  # had these failed, the shell would have ended
        last: Succeeded = []
        self.depth += 1
        while self.waiting and (token := self.peek()) not in ends:
            if token in _ENDS or (isinstance(self.waiting[-1], str) and token != "(" and not _redirects(token)):
                self.waiting.pop()
                continue
            folder = self.folder
            last, needed = self.chain((after + held)[-MOST_JOINED:])
            if self.take("&"):
                last, needed, self.folder = [], [], folder
            held = (held + needed)[-MOST_JOINED:]
        self.depth -= 1
        return held + last

    def chain(self, after: Succeeded) -> tuple[Succeeded, Succeeded]:
        """Pipelines joined by && and ||. Also returns what must have succeeded for the shell to go on."""
        succeeded = self.pipeline(after)
        needed = [one for one in succeeded if self.errexit and self.peek() not in ("&&", "||")]
        while sign := self.take("&&", "||"):
            while self.take("\n"):
                pass
            if sign == "&&":
                succeeded = (succeeded + self.pipeline((after + succeeded)[-MOST_JOINED:]))[-MOST_JOINED:]
                continue
            leaves = any(one.words[0] == "exit" and one.words[1:] != ["0"] for one, _ in self.pipeline(after)[-1:])
            needed = succeeded = succeeded if leaves else []
        return succeeded, needed

    def pipeline(self, after: Succeeded) -> Succeeded:
        negated, folder = False, self.folder
        while word := self.take("!", "time", "-p"):
            negated |= word == "!"
        succeeded = self.command(after, "")
        while self.take("|", "|&"):
            while self.take("\n"):
                pass
            self.folder, piped = folder, succeeded[-1][0].output if succeeded else ""
            succeeded = [(one, surely and self.pipefail) for one, surely in succeeded[-MOST_JOINED:]]
            succeeded += self.command(after, piped)
            self.folder = folder
        return [] if negated else succeeded

    def command(self, after: Succeeded, piped: str) -> Succeeded:
        opener = self.take("(", "{", "if", "while", "until", "for", "select", "case", "function")
        if not opener:
            return self.simple(after, piped)
        succeeded: Succeeded = []
        if self.depth >= MOST_NESTING:
            return []
        if opener == "(":
            succeeded = self.apart(None, after)
        elif opener == "{":
            succeeded = self.sequence(after, ("}",))
            self.take("}")
        elif opener == "function":
            del self.waiting[-1:]
            return []
        elif opener == "case":
            while self.pass_over(after, (")", "esac")) == ")":
                self.sequence(after, _CASE_ENDS)
        else:
            self.branches(opener, after)
        if _redirects(self.peek()):
            self.simple(after, "")
        return succeeded

    def branches(self, opener: str, after: Succeeded) -> None:
        """A loop or an `if`, up to its end."""
        if opener in ("for", "select"):
            opener = self.pass_over(after, ("do",))
        tested: Succeeded = []
        while opener not in ("", "fi", "done"):
            errexit, self.errexit = self.errexit, self.errexit and opener in ("then", "else", "do")
            tested = self.sequence(after + tested if opener == "then" else after, _ENDS[:6])
            self.errexit, opener = errexit, self.take(*_ENDS[:6])

    def pass_over(self, after: Succeeded, ends: tuple[str, ...]) -> str:
        """Words that are no command, though one may be substituted into them."""
        while self.waiting and self.peek() not in ends:
            self.word(after)
        return self.take(*ends)

    def word(self, after: Succeeded) -> str:
        if isinstance(token := self.waiting.pop(), str):
            return token
        for tokens in token.inner:
            self.apart(tokens, after)
        return token.text

    def simple(self, after: Succeeded, piped: str) -> Succeeded:
        command, words = SimpleCommand(after, self.folder), list[str]()
        command.stdin = piped
        while self.waiting and (isinstance(self.waiting[-1], Word) or _redirects(self.peek())):
            is_word, text = isinstance(self.waiting[-1], Word), self.word(after)
            name, equals, value = text.partition("=")
            if is_word and equals and not value and self.take("("):  # an array
                self.pass_over(after, (")",))
            elif is_word and equals and words in ([], ["export"]) and name.removesuffix("+").isidentifier():
                self.variables[name] = self.expanded(value)
            elif is_word:
                words.append(text)
            elif self.waiting and isinstance(self.waiting[-1], Word):
                target = self.word(after)
                if text.startswith("<<"):
                    command.stdin = target
                elif text in (">", ">>", ">|"):
                    command.writes.append((self.expanded(target), text == ">>"))
        command.words = unwrapped(words, self.wrappers)
        if not command.words:
            return []
        command.folder = self.moved(folder_option(words, command.words))
        self.found.append(command)
        return self.effect(command, after)

    def effect(self, command: SimpleCommand, after: Succeeded) -> Succeeded:
        """What a command does to the shell, or the script that it starts."""
        program, arguments = program_of(command.words[0]), command.words[1:]
        letters = "".join(word for word in arguments if word[:1] == "-" and word[1:].isalpha())
        operands = [word for word in arguments if word[:1] not in ("-", "+") and word != "pipefail"]
        if program.lower() in ("cd", "pushd", "set-location", "popd"):
            goes_back = program == "popd" or arguments == ["-"]
            target = self.variables.get("OLDPWD", ".") if goes_back else self.moved(operands[0] if operands else "~")
            self.variables["OLDPWD"], self.folder = self.folder, target
        elif program == "set":
            turns_on = not any(word[:1] == "+" for word in arguments)
            self.errexit = turns_on and (self.errexit or "e" in letters or "errexit" in arguments)
            self.pipefail = turns_on and (self.pipefail or "pipefail" in arguments)
        elif program == "eval":
            return self.script(" ".join(arguments), after)
        elif program in _SHELLS and (script := operands[0] if operands and "c" in letters else command.stdin):
            outer = self.errexit, self.pipefail
            self.errexit, self.pipefail = "e" in letters, "pipefail" in arguments
            succeeded = self.script(script, after) if "c" in letters or not operands else [(command, True)]
            self.errexit, self.pipefail = outer
            return succeeded
        return [(command, True)]

    def moved(self, folder: str) -> str:
        """A folder that only the running shell knows is taken to be in this checkout, unless it is a temporary one."""
        folder = self.expanded(folder)
        if "$" in folder or "`" in folder:
            return "/tmp" if "mktemp" in folder or "TMP" in folder.upper() else self.folder
        is_absolute = folder[:1] == "~" or folder[1:2] == ":"
        return (folder if is_absolute else posixpath.join(self.folder, folder) if folder else self.folder)[:MOST_PATH]

    def expanded(self, text: str) -> str:
        if "$" not in text or len(text) > MOST_PATH:
            return text
        known = {"HOME": "~", "PWD": "."}
        return re.sub(
            r"\$\{?(\w+)\}?", lambda name: self.variables.get(name[1], known.get(name[1], name[0]))[:512], text
        )


def _redirects(sign: str) -> bool:
    return sign[:1] in ("<", ">") or sign[:2] == "&>"
