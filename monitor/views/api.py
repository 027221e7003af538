"""The JSON routes. The site's middleware checks the token and sets `request.token_scope`."""

import functools
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from monitor import services
from monitor.errors import BadInput, UnknownDecision
from monitor.values import parse_json
from smlearn_base.words import Words

MOST_BODY_BYTES = 10_000


def json_route(view: Callable[..., dict[str, Any]]) -> Callable[..., HttpResponse]:
    @csrf_exempt
    @require_POST
    @functools.wraps(view)
    def route(request: Any, **named: str) -> HttpResponse:
        body = request.read(MOST_BODY_BYTES + 1)
        if len(body) > MOST_BODY_BYTES:
            return JsonResponse({"error": f"the body is larger than {MOST_BODY_BYTES} bytes"}, status=413)
        try:
            return JsonResponse(view(request, parse_json(body), **named))
        except BadInput as error:
            return JsonResponse({"error": str(error)}, status=404 if isinstance(error, UnknownDecision) else 400)

    route.token_role = "member"  # type: ignore[attr-defined]
    return route


@json_route
def decide(request: Any, state: Any) -> dict[str, Any]:
    return services.decision_log(state, actor=request.user.get_username(), scope=request.token_scope)


@json_route
def outcome(request: Any, body: object, decision_id: str) -> dict[str, Any]:
    if not isinstance(body, dict) or set(body) != {"correct"}:
        raise BadInput(Words('the body is {{"correct": true}} or {{"correct": false}}'))
    services.outcome_report(decision_id, correct=body["correct"], scope=request.token_scope)
    return {"id": decision_id, "correct": bool(body["correct"])}
