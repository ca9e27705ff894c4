"""What users stored with a released version opens in this one.

Each file in released/ is a backup that `write_backup` made with that version. Never remake one;
for a new format, add a file: `python -m tests.webapp.operations.test_released_data FILE`.
"""

import json
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.accounts import bearer
from tests.support.server import Server, eventually

BLEND = "docs/api/tessera/blend_cn.rst"
COMMENT, SUGGESTION, DRAFTED, PASTED = (
    "请删去“该OP”。",
    "逐个单元地混合两个 Grid。",
    "草稿里的一句话。",
    "分享的一句话。",
)


def write_backup(file):
    with tempfile.TemporaryDirectory() as folder, Server(folder, f"{folder}/none.git") as server:
        headers, preview = bearer(server, "评审者", "reviewer"), server.preview(1, project="example")

        def send(method, url, **body):
            return (
                server.http.request(method, f"/api/v1{url}", json=body, headers=headers)
                .raise_for_status()
                .json()
            )

        send(
            "POST",
            f"/previews/{preview['id']}/threads",
            path=BLEND,
            line=8,
            quote="该OP",
            body=COMMENT,
            suggestion=SUGGESTION,
        )
        draft = send("POST", "/drafts", project="example", pr=1)
        send(
            "PUT",
            f"/drafts/{draft['id']}/files",
            path="docs/新页.md",
            source=DRAFTED,
            version=draft["version"],
        )
        paste = send("POST", "/pastes", source=PASTED, project="example")
        eventually(lambda: list((server.data_dir / "storage" / "commits").rglob(preview["head"])))
        server.galley("backup", file)
    keys = {
        "headers": headers,
        "preview": preview["id"],
        "head": preview["head"],
        "draft": draft["id"],
        "paste": paste["id"],
    }
    file.with_suffix(".json").write_text(json.dumps(keys, indent=2) + "\n")


@pytest.mark.parametrize(
    "backup", sorted(Path(__file__).with_name("released").glob("*.tgz")), ids=lambda file: file.stem
)
def test_a_released_backup_opens_whole(backup, tmp_path):
    keys, server = (
        json.loads(backup.with_suffix(".json").read_text()),
        Server(tmp_path, tmp_path / "none.git"),
    )
    server.galley("restore", backup)
    with server:

        def get(url):
            return server.http.get(url, headers=keys["headers"]).raise_for_status()

        preview = server.settled(keys["preview"])
        assert (preview["status"], preview["head"]) == ("ready", keys["head"])
        [thread] = get(f"/api/v1/previews/{keys['preview']}/threads").json()
        assert (thread["path"], thread["line"], thread["quote"], thread["outdated"]) == (
            BLEND,
            8,
            "该OP",
            False,
        )
        assert all(text in json.dumps(thread, ensure_ascii=False) for text in (COMMENT, SUGGESTION, "评审者"))
        assert DRAFTED in get(f"/api/v1/drafts/{keys['draft']}/patch").text
        assert PASTED in get(f"/example/paste/{keys['paste']}/").text
        eventually(lambda: "逐个单元" in get(preview["url"]).text)  # a placeholder until it is rendered


if __name__ == "__main__":
    write_backup(Path(sys.argv[1]).absolute())
