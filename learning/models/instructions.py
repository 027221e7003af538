from datetime import datetime

from django.db import models

from learning.models.workspaces import Workspace


class Dated(models.Model):
    """Something that stands in an instruction file."""

    workspace = models.ForeignKey(Workspace, models.CASCADE)
    file = models.TextField()  # from the workspace's root, or absolute
    first_seen = models.DateTimeField()
    committed_at = models.DateTimeField(null=True, blank=True)  # when git first held it, on any branch
    dated = models.BooleanField(default=False)  # git's whole history was read for it

    class Meta:
        abstract = True

    @property
    def known_from(self) -> datetime:
        """It has stood there at least since then."""
        return min(self.first_seen, self.committed_at or self.first_seen)

    @property
    def since(self) -> datetime | None:
        return self.known_from if self.dated else None


class WrittenInstruction(Dated):
    """One of the person's own instructions. The row gives it an id that outlasts its words and its place."""

    code = models.TextField()
    text = models.TextField()  # redacted
    line = models.PositiveIntegerField(default=0)
    places = models.JSONField(default=list, blank=True)  # wherever it stands: [{file, line, last_line, headings}]
    arrivals = models.JSONField(default=dict, blank=True)  # when each file first held it, in seconds since 1970
    block = models.JSONField(default=list, blank=True)  # the lines of its fenced block
    folder = models.TextField(blank=True)  # of a nested file
    scope = models.JSONField(default=list, blank=True)  # patterns as in .gitignore; none for the whole project
    position = models.PositiveIntegerField(default=0)
    names_gone = models.JSONField(default=dict, blank=True)  # paths and tasks that git no longer holds: their new names
    gone = models.BooleanField(default=False)  # no file holds it at present

    class Meta:
        default_related_name = "instructions"
        constraints = [models.UniqueConstraint(fields=["workspace", "code"], name="one_instruction_per_id")]

    def __str__(self) -> str:
        return self.code


class FileImport(Dated):
    """The line, or the link, by which `file` brings in another. Before it, agents did not load that one."""

    imported = models.TextField()

    class Meta:
        default_related_name = "file_imports"
        constraints = [models.UniqueConstraint(fields=["workspace", "file", "imported"], name="one_import_per_pair")]

    def __str__(self) -> str:
        return f"import of {self.imported}"


class SessionStart(models.Model):
    """How a session began, as its transcript shows. That decides which instructions it had."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="session_starts")
    session = models.TextField()
    at = models.DateTimeField()
    agent = models.TextField()
    folder = models.TextField(blank=True)  # from the workspace's root

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "session"], name="one_start_per_session")]

    def __str__(self) -> str:
        return self.session
