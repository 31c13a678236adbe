/* The XML archive, as schemas/profconv-3.xsd describes it. */
#pragma once

#include "formats/format.h"

bool is_xml(struct bytes bytes);
profile_reader read_xml;
profile_writer write_xml;
