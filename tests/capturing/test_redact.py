import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.capture.messages import CONTEXT_CHARACTERS, MESSAGE_CHARACTERS, clean_context, clean_message
from learning.capture.redact import redact, redact_fields
from tests.capturing.samples import API_KEY, BEARER, KEY_BODY, PASSWORD, PRIVATE_KEY

SECRETS = [
    ("use {} for this", API_KEY),
    ("密钥是{}，别外传", API_KEY),
    ("Authorization: Bearer {}", BEARER),
    ("Authorization: Basic {}", "dXNlcjpwYXNz"),
    ("postgres://app:{}@db.internal/app", PASSWORD),
    ("redis://:{}@cache:6379", "p@ss-word"),
    ("DB_PASSWORD={}", "swordfish"),
    ("SECRET_KEY_BASE={}", "abcdefghij"),
    ("the token password={}", "swordfish"),
    ('{{"client_secret": "{}"}}', "plain words here"),
    ("the password is {}.", PASSWORD),
    ("my password is {}", "swordfish"),
    ("密码{}", "abc12345"),
    ("登录密码是 {}", "swordfish"),
    ("--token {}", "9f8e7d6c5b4a"),
    ("curl -u admin:{} localhost", "swordfish"),
    ("db start --user root --pass {} memory", "swordfish"),
    ("mysql -u root -p{}", "swordfish"),
    ("https://example.com/f?sig={}", "abcdefabcdef12"),
    ("try {}", "ghp_" + "a" * 36),
    ("try {}", "AKIA" + "ABCDEFGH12345678"),
    ("try {}", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"),
    ("try {}", "x7Kp2Qm9Zr4Tb8Vn1Lc6Hd3Jf5Gs0Wy"),
    ("echo {} | docker login -u ci --password-stdin", "swordfish"),
    ("printf '%s' {} | gh auth login --with-token", "'two words'"),
    ("echo {} | sudo -S apt update", PASSWORD),
    ("podman login --password-stdin quay.example <<< {}", "swordfish"),
    ("账号密码是 admin / {}", "swordfish"),
    ("用户名和密码：root/{}", PASSWORD),
    ("username/password: admin / {}", "swordfish"),
    ("try {}", "SK" + "0123456789abcdef" * 2),
    ("try {}", "gldt-" + "abcdefghij0123456789"),
    ("try {}", "sq0csp-" + "a1" * 21 + "a"),
    ("write to {} today", "someone@example.com"),
    ("手机{}", "13800138000"),
    ("call {}", "+1 415 555 0100"),
    ("call {}", "(415) 555-0100"),
    ("身份证{}。", "11010519491231002X"),
    ("card {}", "4111 1111 1111 1111"),
    ("资金账号：{}", "880012345"),
]


@pytest.mark.parametrize(("sentence", "secret"), SECRETS)
def test_a_secret_or_personal_detail_is_taken_out(sentence, secret):
    redacted = redact(sentence.format(secret))
    assert redacted in (sentence.format("[secret]"), sentence.format("[personal]")) or redacted.count("[secret]@") == 1
    assert secret not in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize("key", [PRIVATE_KEY, PRIVATE_KEY.partition("-----END")[0]])
def test_a_private_key_goes_with_its_body_even_when_cut_short(key):
    assert redact(f"deploy with {key}") == "deploy with [secret]"


@pytest.mark.parametrize(
    "text",
    [
        "Never log the password or the token.",
        "the password is hashed with argon2",
        "token: str, password: string",
        "password = os.environ['DB_PASSWORD']",
        "API_KEY=${API_KEY}",
        "set max_tokens=4096 and sort_key=created_at",
        "revert 0123456789abcdef0123456789abcdef01234567",
        "session 6513270e-269e-4d37-b2a7-4de452e6b438 at 2026-08-20 09:00:21",
        "clone git@github.com:org/repo.git and pin react@18.2.0",
        "see src/components/UserProfileSettingsPage2/index.tsx",
        "use sk-learn-pipelines and the task-runner-2000",
        "600519 的营收是 150560000000 元，同比 15.7%",
        "撤销 L-2026-09-01-01",
        'echo "$TOKEN" | docker login --password-stdin',
        "the login is src/pages/login2.tsx",
    ],
)
def test_ordinary_text_is_left_as_typed(text):
    assert clean_message(text) == text


@pytest.mark.parametrize(
    "sentence",
    [
        "我昨天买了500股",
        "仓位先降到三成",
        "止损放在 42 块",
        "我老婆下周住院",
        "I sold half my NVDA at 140",
        "my salary is 90k",
    ],
)
def test_private_talk_goes_and_the_sentence_beside_it_stays(sentence):
    assert redact(f"{sentence}。结论放最前面", broad_trades=True) == "[private]。结论放最前面"


@pytest.mark.parametrize(
    "text",
    [
        "大股东最近有没有减持",
        "北向资金在加仓吗",
        "新建仓库时加上 README",
        "my position on this is simple",
        "we hold the lock at 2 places",
    ],
)
def test_research_and_code_talk_are_not_private(text):
    assert redact(text, broad_trades=True) == text


def test_the_full_detector_knows_vendors_keys_and_opens_no_connection(monkeypatch):
    opened = []
    monkeypatch.setattr(socket.socket, "connect", lambda *address: opened.append(address))
    key = "0123456789abcdef" * 2 + "-us12"
    assert redact(f"send with {key}") == redact(f"send with {key}", code=True) == "send with [secret]"
    assert not opened


def test_a_command_loses_private_talk_and_numbers_but_keeps_its_commands_and_ids():
    line = 'git commit -m "my salary is 90k" -m "call +1 415 555 0100" && gh run view 17123456789'
    assert redact(line, code=True) == 'git commit -m "[private]" -m "call [personal]" && gh run view 17123456789'


def test_a_field_that_nobody_listed_is_redacted():
    assert redact_fields({"id": BEARER, "later": API_KEY, "n": 1}) == {"id": BEARER, "later": "[secret]", "n": 1}


def test_a_long_message_keeps_its_two_ends():
    cleaned = clean_message("Always cite it. " + "log line\n" * 50_000 + "Never guess.")
    assert cleaned.startswith("Always cite it.")
    assert cleaned.endswith("Never guess.")
    assert len(cleaned) < MESSAGE_CHARACTERS + 10


def test_cutting_the_context_does_not_expose_the_rest_of_a_secret():
    assert KEY_BODY[-20:] not in clean_context(PRIVATE_KEY + "." * (CONTEXT_CHARACTERS - 60))


def test_what_the_hook_imports_is_light():
    code = "import sys, learning.capture.redact, learning.capture.typed; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"django", "detect_secrets", "pydantic", "dataclasses"} & set(loaded)


@given(st.text(), st.sampled_from([API_KEY, f"Bearer {BEARER}", f"https://me:{PASSWORD}@host"]), st.text())
def test_no_surrounding_text_shelters_a_secret(before, secret, after):
    cleaned = clean_message(f"{before} {secret} {after}\0\ud800")
    assert not any(part in cleaned for part in (API_KEY, BEARER, PASSWORD, "\0", "\ud800"))
