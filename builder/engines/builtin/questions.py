"""What a page may ask while Sphinx builds it."""

from builder.engines.builtin.job_files import file_content
from builder.engines.builtin.outlines import document_outline, document_source
from builder.site.conf_settings import conf_settings
from builder.site.lookups import (
    file_exists,
    file_version,
    find_definers,
    find_document,
    find_label,
    find_objects,
    home_of,
    is_built,
    list_documents,
    pages_that_count,
)
from builder.site.numbered_pages import section_counting
from builder.site.tex_macros import tex_macros
from builder.site.translations import find_translations, translation_settings

RENDERING_QUESTIONS = (
    file_content,
    document_outline,
    document_source,
    find_label,
    home_of,
    find_document,
    is_built,
    list_documents,
    find_definers,
    pages_that_count,
    section_counting,
    find_objects,
    file_exists,
    file_version,
    find_translations,
    translation_settings,
    conf_settings,
    tex_macros,
)
