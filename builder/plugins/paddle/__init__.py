"""PaddlePaddle/docs: its house rules, COPY-FROM, mapping pages and templates."""
