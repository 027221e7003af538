"""The workstations' JSON API. The token names both the person and the workspace, so no request can name another."""

import re
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST
from pydantic import BaseModel, ValidationError

from learning.selectors.access import Role
from smlearn_site.team.briefings import briefing_for
from smlearn_site.team.protocol import MOST_REQUEST_BYTES, Outcome, Upload, fault_of
from smlearn_site.team.uploads import upload_take

View = Callable[[Any], HttpResponse]


def for_workstations(role: Role) -> Callable[[View], View]:
    def guard(view: View) -> View:
        def guarded(request: Any) -> HttpResponse:
            if request.workspace is None or request.workspace.root:
                return _error(403, "this token is not for a team workspace")
            return view(request)

        guarded.token_role = role  # type: ignore[attr-defined]
        return csrf_exempt(never_cache(guarded))

    return guard


@for_workstations("viewer")
@require_GET
def rules(request: Any) -> HttpResponse:
    erased = request.GET.get("erased", "")
    erased_up_to = int(erased) if re.fullmatch(r"[0-9]{1,18}", erased) else 0
    return _reply(briefing_for(request.user, request.workspace, erased_up_to=erased_up_to))


@for_workstations("member")
@require_POST
def upload(request: Any) -> HttpResponse:
    body = request.read(MOST_REQUEST_BYTES + 1)
    if len(body) > MOST_REQUEST_BYTES:
        return _error(413, f"a request holds at most {MOST_REQUEST_BYTES >> 20} MB")
    try:
        sent = Upload.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        return _error(400, fault_of(error))
    told = upload_take(request.user, request.workspace, sent)
    return _reply(Outcome(told=[words.as_json() for words in told]))


def _reply(content: BaseModel) -> HttpResponse:
    return HttpResponse(content.model_dump_json(), content_type="application/json")


def _error(status: int, cause: str) -> HttpResponse:
    return JsonResponse({"error": cause}, status=status)


app_name = "api"
urlpatterns = [path("rules/", rules, name="rules"), path("upload/", upload, name="upload")]
