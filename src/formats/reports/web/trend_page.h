/* A trend as one page. This writes its data, and page/trend.js draws it. */
#pragma once

#include "formats/format.h"

trend_writer write_trend_html;
