"""What the core's rules may ask, beyond what a render may."""

from builder.lint.catalog_sources import pages_of_catalog
from builder.lint.includes import included_text
from builder.lint.lookups import (
    dead_targets,
    is_excluded,
    is_linked_from_markdown,
    label_faults,
    labels_defined_elsewhere,
)
from builder.lint.named_text import is_linked_from_outside, titles_named_elsewhere
from builder.lint.rules.drift_pair import original_twin
from builder.lint.rules.references_files import files_sharing_address, unusable_files
from builder.lint.rules.spelling import project_words_like
from builder.lint.templated import conf_may_rewrite
from builder.lint.unchecked import conf_leaves_out, conf_may_define, conf_suppresses, is_in_submodule
from builder.site.glossaries import terms_in_catalog
from builder.site.tex_macros import draws_dollars, tex_names_defined

QUESTIONS = (
    included_text,
    pages_of_catalog,
    terms_in_catalog,
    label_faults,
    labels_defined_elsewhere,
    dead_targets,
    is_excluded,
    is_linked_from_markdown,
    titles_named_elsewhere,
    is_linked_from_outside,
    original_twin,
    project_words_like,
    files_sharing_address,
    unusable_files,
    conf_may_define,
    conf_leaves_out,
    conf_suppresses,
    is_in_submodule,
    tex_names_defined,
    draws_dollars,
    conf_may_rewrite,
)
