// Hands each figure's JSON to Chart.js, and adds what JSON cannot say.
'use strict';

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = '#3c4554';
Chart.defaults.borderColor = '#e8ebef';
Chart.defaults.font.family = 'system-ui, sans-serif';
Object.assign(Chart.defaults.plugins.legend.labels,
              {usePointStyle: true, boxWidth: 8, boxHeight: 8});
Object.assign(Chart.defaults.plugins.subtitle,
              {align: 'end', position: 'bottom', color: '#7b8493'});

function shadeSpans({ctx, chartArea, scales}, spans) {
  let labelledTo = -Infinity;
  for (const {name, from, to} of spans) {
    const [left, right] = [from, to].map(
        (x) => Math.min(scales.x.getPixelForValue(x), chartArea.right));
    ctx.fillStyle = '#1d24301c';
    ctx.fillRect(left, chartArea.top, Math.max(right - left, 2), chartArea.height);
    if (!name || left < labelledTo) continue;
    const width = ctx.measureText(name).width;
    ctx.fillStyle = '#525c6b';
    ctx.fillText(name, Math.min(left + 4, chartArea.right - width), chartArea.top + 12);
    labelledTo = left + width + 8;
  }
}

function drawRanges(chart, dataset, meta) {
  const {ctx} = chart;
  const isAcross = chart.options.indexAxis === 'y';
  const place = (along, across) => isAcross ? [along, across] : [across, along];
  ctx.strokeStyle = meta.type === 'bar' ? '#1d2430' : dataset.borderColor;
  ctx.beginPath();
  for (const [index, ...range] of dataset.ranges) {
    const at = meta.data[index][isAcross ? 'y' : 'x'];
    const ends = range.map((value) => meta.vScale.getPixelForValue(value));
    ctx.moveTo(...place(ends[0], at));
    ctx.lineTo(...place(ends[1], at));
    for (const end of ends) {
      ctx.moveTo(...place(end, at - (isAcross ? 3 : 6)));
      ctx.lineTo(...place(end, at + (isAcross ? 3 : 6)));
    }
  }
  ctx.stroke();
}

Chart.register({
  id: 'marks',
  beforeDatasetsDraw(chart, _, {spans}) {
    chart.ctx.save();
    chart.ctx.font = '11px system-ui, sans-serif';
    shadeSpans(chart, spans);
    chart.ctx.restore();
  },
  afterDatasetDraw(chart, {index, meta}) {
    chart.ctx.save();
    drawRanges(chart, chart.data.datasets[index], meta);
    chart.ctx.restore();
  },
});

const rounded = (value) => value.toLocaleString('en', {maximumSignificantDigits: 6});

function draw(figure) {
  if ('drawn' in figure.dataset || figure.closest('details:not([open])')) return;
  const config = JSON.parse(figure.querySelector('script').textContent);
  for (const scale of Object.values(config.options.scales)) {
    if (scale.type === 'category') continue;
    scale.ticks = {callback: rounded, maxRotation: 0, includeBounds: false};
    const {values, bounds} = scale;
    scale.afterBuildTicks = (axis) => {
      if (values) axis.ticks = values.map((value) => ({value}));
      if (bounds === 'data') axis.ticks.pop();  // The end is no round number.
    };
  }
  if (config.type === 'scatter') {
    const label = ({dataset, raw}) => `${dataset.label}: ${rounded(raw.y)} at ${rounded(raw.x)}`;
    config.options.plugins.tooltip = {callbacks: {label}};
  }
  new Chart(figure.querySelector('canvas'), config);
  figure.dataset.drawn = '';
}

// A run's charts wait until it is opened.
const drawAll = () => document.querySelectorAll('figure').forEach(draw);
document.addEventListener('toggle', drawAll, true);
drawAll();
