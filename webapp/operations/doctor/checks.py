"""Every check, in the order of the report."""

from builder.core.messages import Message
from builder.sources.git_environment import OLDEST_GIT
from webapp.operations.doctor import machine, projects, services
from webapp.operations.doctor.examination import Check

_OLDEST_GIT = ".".join(map(str, OLDEST_GIT))

CHECKS = (
    Check(
        Message("git", "git"),
        machine.git,
        Message(
            f"Install git {_OLDEST_GIT} or later, on the PATH.", f"请安装 git {_OLDEST_GIT} 或更高版本。"
        ),
    ),
    Check(
        Message("confinement", "隔离"),
        machine.confinement,
        Message(
            "Use Linux 5.13 or later with Landlock and libseccomp, and Docker 23 or later. "
            "If you trust everyone who can submit a page, set GALLEY_ALLOW_UNCONFINED=true instead.",
            "请使用启用了 Landlock 的 Linux 5.13 及以上版本并安装 libseccomp，Docker 需 23 及以上。"
            "若信任所有能提交页面的人，也可设置 GALLEY_ALLOW_UNCONFINED=true。",
        ),
    ),
    Check(
        Message("proxies", "代理"),
        machine.proxies,
        Message(
            "Start the proxy, unset the variable, or give it as http://HOST:PORT or socks5h://HOST:PORT.",
            "请启动代理、取消该变量，或写成 http://主机:端口 或 socks5h://主机:端口。",
        ),
    ),
    Check(
        Message("broker", "消息队列"),
        services.broker,
        Message(
            "Start Redis and check REDIS_URL. Without Redis, make the data folder writable.",
            "请启动 Redis 并检查 REDIS_URL；若不用 Redis，请确保数据目录可写。",
        ),
    ),
    Check(
        Message("database", "数据库"),
        services.database,
        Message(
            "Start the database and check DATABASE_URL. If it is damaged, use galley restore.",
            "请启动数据库并检查 DATABASE_URL；若数据库已损坏，请用 galley restore 恢复。",
        ),
    ),
    Check(
        Message("storage", "存储"),
        services.storage,
        Message(
            "Free some space, and let this user write to the data folder, TMPDIR, "
            "and GALLEY_STORAGE_DIR or GALLEY_S3_BUCKET.",
            "请释放空间，并确保当前用户可写入数据目录、TMPDIR 以及 GALLEY_STORAGE_DIR 或 GALLEY_S3_BUCKET。",
        ),
    ),
    Check(
        Message("workers", "工作进程"),
        services.workers,
        Message(
            "Run galley serve, or galley worker for each queue.",
            "请运行 galley serve，或为每个队列运行 galley worker。",
        ),
    ),
    Check(
        Message("remotes", "仓库"),
        projects.remotes,
        Message(
            "Check the address (galley project or GALLEY_REPO), and that git ls-remote works as this user.",
            "请检查地址（galley project 或 GALLEY_REPO），并确认当前用户能用 git ls-remote 访问它。",
        ),
    ),
    Check(
        Message("GitHub", "GitHub"),
        projects.github,
        Message(
            "The page /admin/github/ leads through the set-up.", "请按 /admin/github/ 页面的指引完成设置。"
        ),
    ),
)
