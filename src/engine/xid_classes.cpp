#include "engine/xid_classes.h"

#include <algorithm>
#include <map>

namespace gputally {

const std::vector<unsigned>& xids_of(XidClass kind) {
  // The catalogue has a reset for 109, but programs cause it too.
  static const std::map<XidClass, std::vector<unsigned>> codes{
      {XidClass::notice, {}},
      {XidClass::program,
       {8,   11,  13,  25,  31,  32,  39,  40,  41,  60,  68,  69,  70,  71,  72,  75,  76,
        77,  80,  82,  83,  84,  85,  86,  88,  89,  94,  96,  97,  98,  99,  100, 101, 102,
        103, 104, 105, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 139, 159}},
      {XidClass::suspect, {78, 109, 142, 167, 168, 169, 173, 175}},
      {XidClass::reset, {46, 48, 62, 64, 74, 95, 110, 119, 120, 136, 140, 143, 155, 156, 158}},
      {XidClass::reboot, {79, 151}},
      {XidClass::service, {54}}};
  return codes.at(kind);
}

XidClass class_of_xid(unsigned code, bool is_fatal) {
  if (code >= 144 && code <= 150 && is_fatal) return XidClass::reset;
  for (const auto kind : {XidClass::program, XidClass::suspect, XidClass::reset, XidClass::reboot,
                          XidClass::service}) {
    if (std::binary_search(xids_of(kind).begin(), xids_of(kind).end(), code)) return kind;
  }
  return XidClass::notice;
}

bool stops_switch(unsigned code) {
  return code == 10003 || code == 12020 || code == 22003 || code == 22011 ||
         (code >= 23001 && code <= 23017);
}

}  // namespace gputally
