# What a report carries: its style, its script and Chart.js. Without Chart.js
# everything still builds, and only a report in HTML is refused.

set(chart_js "")
if(LWSIM_CHART_JS)
  file(READ ${LWSIM_CHART_JS} banner LIMIT 200)
  if(banner MATCHES "Chart.js v[34]\\.")
    set(chart_js ${LWSIM_CHART_JS})
  endif()
endif()
if(NOT chart_js AND (LWSIM_BUILD_PROGRAMS OR LWSIM_BUILD_TESTS))
  message(WARNING "`lwsim report` needs Chart.js 3: install libjs-chart.js, "
                  "or give -DLWSIM_CHART_JS=/path/to/chart.min.js")
endif()

lwsim_embed(report_assets.inc report/html/page.css report/html/page.js ${chart_js})
set_property(SOURCE report/html/html.cc APPEND PROPERTY
  COMPILE_OPTIONS -Wno-overlength-strings)
