"""Real git repositories with pull requests, as GitHub keeps them."""

import os
import subprocess
from itertools import count

_TESTER = {"NAME": "Tester", "EMAIL": "tester@galley.invalid"}
IDENTITY = {f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in _TESTER.items()}

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c6360606060000000050001a5f645400000000049454e44ae426082"
)

SMALL_SITE = {
    "README.md": "# Read me\n",
    "docs/index_cn.rst": "首页\n====\n\n.. toctree::\n   :maxdepth: 1\n\n   guides/index_cn.rst\n",
    "docs/index_en.rst": "Home\n====\n\n.. toctree::\n\n   guides/shapes_en.rst\n",
    "docs/guides/index_cn.rst": (
        "指南\n====\n\n.. toctree::\n   :hidden:\n\n   shapes_cn.rst\n   start_cn.md\n"
    ),
    "docs/guides/shapes_cn.rst": (
        ".. _cn_shapes:\n\n形状规则\n========\n\n形状是一个列表。\n\n.. image:: dot.png\n"
    ),
    "docs/guides/shapes_en.rst": "Shape rules\n===========\n\nA shape is a list.\n",
    "docs/guides/start_cn.md": "# 起步\n\n## 安装\n\n先安装，再运行。\n",
    "docs/guides/dot.png": PIXEL,
    "docs/api/paddle/twice_cn.rst": (
        ".. _cn_api_paddle_twice:\n\ntwice\n-----\n\n.. py:function:: paddle.twice(x)\n\n"
        "加倍。见 :ref:`cn_shapes` 一节。\n\n参数\n::::\n\n    - **x** (Tensor) - 输入。\n\n"
        "返回\n::::\n\nTensor，加倍后的结果。\n\n代码示例\n::::::::\n\nCOPY-FROM: paddle.twice\n"
    ),
}

SMALL_PACKAGE = '''
def twice(x):
    """Doubles its input.

    Args:
        x (Tensor): The input.

    Returns:
        Tensor, twice as large.

    Examples:
        .. code-block:: python

            >>> paddle.twice(21)
            42
    """
'''


class Link(str):
    """A file's content that is a symlink's target."""


class Repo:
    """A bare repository. `files` maps paths to text, bytes, a Link, or None to delete."""

    def __init__(self, path, files=SMALL_SITE, branch="develop"):
        self.path, self.branch = path, branch
        self._numbers = count(1)
        path.mkdir(parents=True)
        self.git("init", "--bare", f"--initial-branch={branch}")
        self.commit(f"refs/heads/{branch}", files, parents=[])

    @classmethod
    def at(cls, path, first_number):
        """One that exists already."""
        repo = cls.__new__(cls)
        repo.path, repo._numbers = path, count(first_number)
        repo.branch = repo.git("symbolic-ref", "--short", "HEAD")
        return repo

    def git(self, *arguments, stdin=b""):
        done = subprocess.run(
            ["git", "-C", self.path, *arguments], input=stdin, env=os.environ | IDENTITY, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, ref, files, parents=None, message="Edit pages"):
        """On top of `ref`, or of `parents`, of which the first gives the other files."""
        parents = [self.git("rev-parse", each) for each in ([ref] if parents is None else parents)]
        stream = [f"commit {ref}\ncommitter Tester <tester@galley.invalid> now\n".encode(), _data(message)]
        stream += [f"{'merge' if index else 'from'} {each}\n".encode() for index, each in enumerate(parents)]
        for path, content in files.items():
            mode = "120000" if isinstance(content, Link) else "644"
            stream.append(
                f"D {path}\n".encode()
                if content is None
                else f"M {mode} inline {path}\n".encode() + _data(content)
            )
        self.git("fast-import", "--force", "--date-format=now", stdin=b"".join(stream))
        return self.git("rev-parse", ref)

    def pull(self, files, onto=None, message="Edit pages"):
        """Open a pull request, and return its number."""
        number = next(self._numbers)
        self.push(number, files, parents=[onto or self.branch], message=message)
        return number

    def push(self, number, files, **options):
        """Another commit on a pull request; with `parents`, a force-push."""
        return self.commit(f"refs/pull/{number}/head", files, **options)

    def head(self, number):
        return self.git("rev-parse", f"refs/pull/{number}/head")


def _data(content):
    data = content.encode() if isinstance(content, str) else content
    return b"data %d\n%s\n" % (len(data), data)
