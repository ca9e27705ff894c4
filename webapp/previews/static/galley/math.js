// MathJax is large, so it is loaded by the first page that has a formula.
let loading;

export async function typeset(root) {
  if (!root.querySelector(".math")) return;
  if (!window.galleyTypeset) {
    loading ??= new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = import.meta.resolve("../vendor/math.min.js");
      script.onload = script.onerror = resolve;
      // Running it takes several frames, which the text need not wait for.
      requestAnimationFrame(() => setTimeout(() => document.head.append(script)));
    });
    await loading;
  }
  window.galleyTypeset?.(root);
}
