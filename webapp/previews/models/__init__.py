from webapp.previews.models.contents import Blob, FileHolder, Paste
from webapp.previews.models.names import choice_name, main_path, unguessable
from webapp.previews.models.previews import FETCHED, FINDINGS, NOTICES, Page, Preview, Revision, Status
from webapp.previews.models.projects import LAYOUT, Project, SetUp

__all__ = [
    "FETCHED",
    "FINDINGS",
    "LAYOUT",
    "NOTICES",
    "Blob",
    "FileHolder",
    "Page",
    "Paste",
    "Preview",
    "Project",
    "Revision",
    "SetUp",
    "Status",
    "choice_name",
    "main_path",
    "unguessable",
]
