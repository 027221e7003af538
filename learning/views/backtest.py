import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from learning import tasks
from learning.models import Job
from learning.services.rounds.work import work_recover
from learning.services.running.backtests import REPLAY_KINDS, backtest_accept, backtest_create, backtest_discard
from learning.views.common import Visit, action, in_workspace, spoken
from learning.views.forms import HistoryUpload
from smlearn_base.errors import Refused

NAME_CHARACTERS = 60


@require_http_methods(["GET", "HEAD", "POST"])
@in_workspace("owner")
def backtest_page(visit: Visit) -> HttpResponse:
    request = visit.request
    form = HistoryUpload(request.POST, request.FILES) if request.method == "POST" else HistoryUpload()
    if form.is_valid():
        try:
            with TemporaryDirectory() as folder:
                uploads = enumerate(form.cleaned_data["history"])
                paths = [_saved(upload, Path(folder, str(position))) for position, upload in uploads]
                encoding = form.cleaned_data["encoding"]
                new = backtest_create(visit.workspace, paths, actor=visit.actor, person=visit.person, encoding=encoding)
            tasks.enqueue("job", new.pk)
            return redirect(request.path)
        except Refused as refusal:
            form.add_error("history", spoken(refusal.words))
    replays = visit.rows(Job).filter(kind__in=REPLAY_KINDS)
    work_recover(replays)
    job = replays.defer("arguments").last()
    previewed = job and (job.kind, job.status) == ("preview", "done")
    return visit.show("backtest", form=form, job=job, previewed=previewed, worker=tasks.worker_state())


def _saved(upload: UploadedFile, folder: Path) -> Path:
    """Under its own name, which tells the readers its kind and which their messages repeat."""
    folder.mkdir()
    name = "".join(character for character in upload.name or "" if character not in '<>:"/\\|?*\0')
    path = folder / (name[-NAME_CHARACTERS:].strip(". ") or "upload")
    with path.open("wb") as file:
        shutil.copyfileobj(upload, file)
    return path


@action("owner", back="backtest")
def apply(visit: Visit, pk: int) -> None:
    backtest_accept(visit.workspace, pk)
    tasks.enqueue("job", pk)


@action("owner", back="backtest")
def discard(visit: Visit, pk: int) -> None:
    backtest_discard(visit.workspace, pk)
