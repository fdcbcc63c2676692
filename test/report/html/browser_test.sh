#!/usr/bin/env bash
# Loads a report in headless Chromium. No script may fail, every chart must have
# ink of its data's colours, and no name may become markup.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

browser=$(command -v "${LWSIM_CHROMIUM:-chromium}" chromium-browser google-chrome | sed -n 1p) || true
if [[ -z $browser ]]; then
  echo "skipped: Chromium is not installed"
  exit 77
fi
lwsim=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

markup='<img id=injected src=x onerror=alert(1)></script><!--<script>'
{
  "$lwsim" sweep --on opteron-32 -s 1 -t 10 -c 1,2,4,8 --seeds 2 --format json
  "$lwsim" run --on opteron-32 -s 1 -T 2.5 -R 50 --set checkpoint_timeout=1s \
    --format json -l --log-prefix '<img id=injected>'
} 2>/dev/null | sed "s|CLogControlLock|$markup|g; s|PGPROC|$markup|g
  s|opteron-32|$markup|g; s|These figures|$markup|g" >results
echo 'LWLock|ProcArray|10' >waits
"$lwsim" report results waits ./'<img'* --title "$markup" -o report.html 2>/dev/null

# The probe opens every run, as a reader would, and leaves its verdict.
cat report.html - >probed.html <<'END'
<script>
document.querySelectorAll('details.run').forEach((run) => { run.open = true; });
const hasColour = (canvas) => {
  const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const {left, top, right, bottom} = Chart.getChart(canvas).chartArea;
  for (let y = Math.ceil(top); y < bottom; ++y) {
    for (let x = Math.ceil(left); x < right; ++x) {
      const at = 4 * (y * canvas.width + x);
      const rgb = data.subarray(at, at + 3);
      if (data[at + 3] > 100 && Math.max(...rgb) - Math.min(...rgb) > 60) return true;
    }
  }
  return false;
};
setTimeout(() => {
  const topics = [...document.querySelectorAll('figure')].map((figure) => {
    const canvas = figure.querySelector('canvas');
    const chart = Chart.getChart(canvas);
    const isWhole = chart && hasColour(canvas) &&
        Object.values(chart.options.scales).every((axis) => axis.type === 'category' || axis.title.text) &&
        /Simulated|Measured/.test(figure.querySelector('.origin').textContent) &&
        figure.querySelector('td') && /^lwsim /.test(figure.querySelector('pre').textContent);
    return figure.dataset.topic + (isWhole ? '' : '(broken)') +
        (chart?.options.plugins.marks.spans.length ? '+checkpoint' : '');
  });
  document.body.dataset.verdict =
      [...new Set(topics)].sort().join(' ') + '; injected ' + document.querySelectorAll('#injected').length;
}, 1000);
</script>
END
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
  --disable-background-networking --disable-component-update
  --user-data-dir="$work/profile" --window-size='1240,900' --enable-logging=stderr
  --virtual-time-budget=5000)
((EUID != 0)) || flags+=(--no-sandbox)
"$browser" "${flags[@]}" --dump-dom "file://$work/probed.html" >dom 2>console

if grep CONSOLE console; then exit 1; fi
verdict=$(grep -o 'data-verdict="[^"]*"' dom)
echo "$verdict"
[[ $verdict == 'data-verdict="blocking client-time latencies latencies+checkpoint percentiles shared timeline timeline+checkpoint tps tps-change transfers wait wait-samples; injected 0"' ]]
grep -q '<h1>&lt;img id=injected' dom
