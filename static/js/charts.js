// Draws each <canvas data-chart="ID"> from the Chart.js configuration in the JSON script element with that id.
// A string such as "--accent" or "--accent/20" (percent opacity) stands for that colour token in the current theme.
(() => {
  const SERIES = ["--accent", "--info", "--warn", "--bad", "--good", "--muted"];
  const TOKEN = /^(--[a-z-]+)(?:\/(\d+))?$/;

  function colour(token) {
    const [, name, opacity = 100] = token.match(TOKEN);
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(${name})`;
    const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g);
    probe.remove();
    return `rgba(${red}, ${green}, ${blue}, ${opacity / 100})`;
  }

  // Only colour options are resolved, so that a label which looks like a token stays text.
  function withColours(key, value) {
    if (!/color$/i.test(key)) return value;
    const resolve = (one) => (TOKEN.test(one) ? colour(one) : one);
    return Array.isArray(value) ? value.map(resolve) : resolve(value);
  }

  function draw(canvas) {
    const config = JSON.parse(document.getElementById(canvas.dataset.chart).textContent, withColours);
    config.data.datasets.forEach((dataset, position) => {
      dataset.borderColor ??= colour(SERIES[position % SERIES.length]);
      dataset.backgroundColor ??= dataset.borderColor;
    });
    config.options = { maintainAspectRatio: false, animation: false, ...config.options };
    config.options.plugins = { ...config.options.plugins };
    // A point may carry `notes`, lines of text for its tooltip.
    config.options.plugins.tooltip = {
      ...config.options.plugins.tooltip,
      callbacks: { afterLabel: (item) => item.raw?.notes ?? [] },
    };
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, config);
  }

  function drawAll() {
    Chart.defaults.color = colour("--muted");
    Chart.defaults.borderColor = colour("--line");
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.plugins.legend.position = "bottom";
    Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxHeight: 7 });
    Object.values(Chart.instances).forEach((chart) => chart.canvas.isConnected || chart.destroy());
    document.querySelectorAll("canvas[data-chart]").forEach(draw);
  }

  document.fonts.ready.then(drawAll);
  document.addEventListener("htmx:afterSettle", drawAll);
  document.addEventListener("themechange", drawAll);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
})();
