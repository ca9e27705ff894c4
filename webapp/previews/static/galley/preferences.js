// A classic script in the head, so that the chosen theme is there before the first paint.
(() => {
  const root = document.documentElement;
  if (localStorage.galleyTheme) root.dataset.theme = localStorage.galleyTheme;

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-switch-theme]")) {
      const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
      root.dataset.theme = localStorage.galleyTheme = now === "dark" ? "light" : "dark";
    }
    const language = target.closest("[data-switch-language]")?.dataset.switchLanguage;
    if (language) {
      document.cookie = `django_language=${language}; path=/; max-age=31536000; samesite=lax`;
      location.reload();
    }
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-submit-on-change] select")) target.form.requestSubmit();
  });
})();
