export const say = (english, chinese) => (document.documentElement.lang.startsWith("zh") ? chinese : english);
