from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from learning.tasks import worker_state


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """For a load balancer. Pages and syncing work without a worker, so only the database decides the status."""
    try:
        return JsonResponse({"database": True, "worker": worker_state().alive})
    except Error:
        return JsonResponse({"database": False, "worker": False}, status=503)
