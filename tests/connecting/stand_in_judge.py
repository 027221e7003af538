"""A command judge that knows one demand."""

import json
import sys

question = json.load(sys.stdin)
kind = question["kind"]
if kind == "capture":
    found = [(each, "correction" if "pnpm" in each["text"] else None) for each in question["messages"]]
    answer = {"events": [{"id": each["id"], "type": type_, "raw": each["text"]} for each, type_ in found]}
elif kind == "label":
    answer = {"labels": [{"id": each["id"], "intent": "install with pnpm"} for each in question["events"]]}
elif kind == "draft":
    answer = {"rule": "Install packages with pnpm.", "reach": "any"}
elif kind == "check":
    done = "pnpm" in question["output"]
    answer = {"signals": [{"rule": each["id"], "applies": True, "satisfied": done} for each in question["rules"]]}
else:
    answer = {"pass": True}
print(json.dumps(answer))
