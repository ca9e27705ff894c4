"""The rules, by topic. Every module here is loaded; its examples are in ../examples."""
