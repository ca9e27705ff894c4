"""Every check, in the order of the report."""

from builder.core.messages import Message
from builder.sources import OLDEST_GIT
from webapp.operations.doctor import machine, mail, projects, services
from webapp.operations.doctor.examination import DoctorCheck

_OLDEST_GIT = ".".join(map(str, OLDEST_GIT))

CHECKS = (
    DoctorCheck(
        Message("git"),
        machine.git,
        Message("Install git {oldest_git} or later, on the PATH.", oldest_git=_OLDEST_GIT),
    ),
    DoctorCheck(
        Message("confinement"),
        machine.confinement,
        Message(
            "Use Linux 5.13 or later with Landlock and libseccomp, and Docker 23 or later. If you trust "
            "everyone who can submit a page, set GALLEY_ALLOW_UNCONFINED=true instead."
        ),
    ),
    DoctorCheck(
        Message("proxies"),
        machine.proxies,
        Message(
            "Start the proxy, unset the variable, or give it as http://HOST:PORT or socks5h://HOST:PORT."
        ),
    ),
    DoctorCheck(
        Message("broker"),
        services.broker,
        Message("Start Redis and check REDIS_URL. Without Redis, make the data folder writable."),
    ),
    DoctorCheck(
        Message("database"),
        services.database,
        Message("Start the database and check DATABASE_URL. If it is damaged, use galley restore."),
    ),
    DoctorCheck(
        Message("storage"),
        services.storage,
        Message(
            "Free some space, and let this user write to the data folder, TMPDIR, and GALLEY_STORAGE_DIR "
            "or GALLEY_S3_BUCKET."
        ),
    ),
    DoctorCheck(
        Message("workers"),
        services.workers,
        Message("Run galley serve, or galley worker for each queue."),
    ),
    DoctorCheck(
        Message("remotes"),
        projects.remotes,
        Message(
            "Check the address (galley project or GALLEY_REPO), and that git ls-remote works as this user."
        ),
    ),
    DoctorCheck(
        Message("GitHub"),
        projects.github,
        Message("The page /admin/github/ leads through the set-up."),
    ),
    DoctorCheck(
        Message("mail"),
        mail.mail,
        Message("Check GALLEY_MAIL_URL and GALLEY_MAIL_FROM. For a relay without TLS, use smtp+plain://."),
    ),
)
