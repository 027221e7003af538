import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from monitor.models import Domain, LoggedDecision, OutcomeImport, ThresholdChange
from monitor.services import decision_log, demo_fill
from smlearn_site.team import accounts
from tests.monitoring.samples import CALM, import_levels, raise_alarms

PAGES = ["", "decisions/", "thresholds/", "try/", "imports/"]
ADMIN = [f"/admin/monitor/{name}/" for name in ("loggeddecision", "thresholdchange", "domain", "outcomeimport")]


def upload(client, content, **options):
    return client.post("/monitor/imports/", {"file": SimpleUploadedFile("past.csv", content)}, **options)


@pytest.mark.parametrize("page", PAGES)
def test_pages_open_with_nothing_logged(admin_client, page):
    assert admin_client.get(f"/monitor/{page}?budget=nan&binning=x&page=x&domain=%01").status_code == 200


def test_the_number_of_queries_does_not_grow_with_the_log(admin_client):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for address in [f"/monitor/{page}" for page in PAGES] + ADMIN:
                assert admin_client.get(address).status_code == 200
        return len(made)

    for domain in ("sql", "css"):
        raise_alarms(3, domain)
        import_levels((0.9, 1, 1), domain=domain)
    queries()
    few = queries()
    demo_fill()
    import_levels((0.8, 1, 1))
    assert queries() == few


def test_each_chart_has_its_numbers_as_a_table(admin_client):
    import_levels((0.9, 60, 0), (0.6, 20, 20))
    response = admin_client.get("/monitor/")
    assert response.text.count("<canvas") == response.text.count("<caption") == 4
    assert response.context["reliability"].rows[0] == ("0.60–0.70", 40, "60.0%", "50.0%", "35.2%–64.8%")
    assert response.context["risk"].rows[0] == ("0.7 ◆", 60, "60.0%", "0.0%")


@pytest.mark.parametrize("page", PAGES[:4])
def test_a_domains_name_stays_text(admin_client, page):
    raise_alarms(3, "</script><b>x")
    import_levels((0.9, 1, 1), domain="</script><b>x")
    text = admin_client.get(f"/monitor/{page}").text
    assert "&lt;b&gt;x" in text
    assert "<b>x" not in text


def test_an_upload_is_measured_and_can_be_removed(admin_client):
    assert upload(admin_client, b"confidence;correct\n90%;yes\n0,6;no", follow=True).context["summary"].ece == 0.35
    admin_client.post(f"/monitor/imports/{OutcomeImport.objects.get().pk}/remove/")
    assert not LoggedDecision.objects.exists()


def test_a_bad_upload_is_explained_in_the_pages_language(admin_client):
    response = upload(admin_client, b"confidence,correct\n0.5,1\nNaN,1", headers={"accept-language": "zh-CN"})
    assert "未导入任何内容：第 3 行：confidence 须是 0 到 1 的数" in response.text
    assert not LoggedDecision.objects.exists()


def test_trying_a_state_uses_the_domains_threshold_and_logs_nothing(admin_client):
    raise_alarms(3)
    response = admin_client.get("/monitor/try/?uncertainty=0.65&confidence=&domain=sql")
    assert "Uncertainty 0.65 is at least 0.65: ask for help." in response.text
    assert LoggedDecision.objects.count() == 3


def test_trying_a_bad_number_gives_no_verdict(admin_client):
    response = admin_client.get("/monitor/try/?uncertainty=nan")
    assert (response.context["decision"], list(response.context["form"].errors)) == (None, ["uncertainty"])


def test_a_button_reports_an_outcome_and_returns_only_to_our_pages(admin_client):
    address = f"/monitor/decisions/{decision_log(CALM)['id']}/outcome/"
    assert admin_client.post(address, {"correct": "false", "next": "//example.com"}).url.startswith("/monitor/")
    assert LoggedDecision.objects.get().correct is False


def test_certification_is_switched_on_and_off(admin_client):
    import_levels((0.9, 60, 0), (0.6, 20, 20))
    for posted, threshold in (({"budget": "500"}, None), ({"budget": "10"}, 0.7), ({"stop": "1"}, None)):
        assert admin_client.post("/monitor/thresholds/certify/?domain=sql", posted, follow=True).status_code == 200
        assert Domain.objects.get().threshold_in_force == threshold


def test_the_admin_undoes_through_the_service(admin_client):
    raise_alarms(3)
    admin_client.post(ADMIN[1], {"action": "undo", "_selected_action": ThresholdChange.objects.get().pk})
    assert ThresholdChange.objects.values_list("kind", "after", "actor").latest("pk") == ("undone", 0.7, "admin")


def test_pages_and_uploads_follow_the_workspace_last_looked_at(admin_client):
    _, other = (accounts.workspace_add(name, profile_name="coding", actor="person") for name in "AB")
    admin_client.get(reverse("learning:rules", args=[other.uid]))
    upload(admin_client, b"confidence,correct\n0.9,1")
    assert LoggedDecision.objects.get().domain.scope == other.uid
    assert f'value="{other.uid}" selected' in admin_client.get(reverse("team:index")).text


def test_a_tried_state_can_be_logged_and_an_import_stays_in_its_domain(admin_client):
    raise_alarms(1)
    assert reverse("monitor:log") in admin_client.get("/monitor/try/?confidence=0.9&domain=sql").text
    admin_client.post(reverse("monitor:log") + "?domain=sql", {"confidence": "0.9"})
    assert LoggedDecision.objects.filter(domain__name="sql").count() == 2
    assert 'name="domain" value="sql"' in admin_client.get("/monitor/imports/?domain=sql").text
