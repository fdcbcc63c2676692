// Published rates of many-core servers. docs/validation.md credits the authors.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_SERVER_CURVES_H_
#define LWSIM_LIB_STUDIES_VALIDATION_SERVER_CURVES_H_

#include <vector>

#include "studies/validation/curve.h"

namespace lwsim::internal {

struct PublishedCurve {
  const char* set;
  const char* workload;
  const char* protocol;
  const char* server;
  bool is_fitted;
  std::vector<CurvePoint> points;
};

inline std::vector<PublishedCurve> PublishedCurves() {
  constexpr bool kFitted = true;
  constexpr bool kPredicted = false;
  // clang-format off
  return {
      {"vonng-extreme", "select-only", "prepared", "pg14", kFitted,
       {{1, 40284}, {2, 87247}, {4, 174382}, {8, 346922}, {16, 687244}, {24, 1006202},
        {32, 1111431}, {40, 1209933}, {48, 1296712}, {64, 1362714}, {96, 1539603, 64},
        {128, 1671769, 64}, {192, 1718048, 108}, {256, 1784125, 108}, {384, 1877568, 108},
        {512, 1975253, 108}, {555, 1998580, 111}}},
      {"vonng-extreme", "tpcb-like", "prepared", "pg14", kFitted,
       {{1, 6864}, {2, 14904}, {4, 29481}, {8, 57959}, {16, 110893}}},
      {"vonng-normal", "select-only", "simple", "pg14", kPredicted,
       {{1, 21583}, {2, 39309}, {4, 91535}, {8, 177088}, {16, 347259}, {32, 540355},
        {64, 689821}, {96, 688743}, {128, 687448}, {160, 681453}, {192, 676480}, {224, 670735},
        {256, 662552}, {384, 646750}, {512, 625849}}},
      {"vonng-normal", "tpcb-like", "simple", "pg14", kFitted,
       {{1, 2947}, {2, 5602}, {4, 11199}, {8, 21607}, {16, 36237}}},
      {"vonng-sysbench", "sysbench-point-select", "prepared", "pg14", kPredicted,
       {{1, 37147}, {2, 79234}, {4, 158786}, {8, 316150}, {16, 648992}, {24, 926373},
        {32, 912554}, {40, 1103889}, {48, 1310241}, {50, 1372655}, {56, 1291251}, {64, 1247078},
        {72, 1175059}, {80, 1118079}, {88, 1103682}, {96, 1053276}, {104, 1028882},
        {112, 1020559}, {120, 1035870}, {128, 993677}, {256, 932693}, {384, 877564},
        {512, 858555}}},
      {"vonng-sysbench", "sysbench-update-nonindex", "prepared", "pg14", kFitted,
       {{1, 12784}, {2, 23622}, {4, 39192}, {8, 72630}, {16, 95758}}},
      {"vonng-sysbench", "sysbench-update-index", "prepared", "pg14", kPredicted,
       {{1, 6530}, {2, 15929}, {4, 26947}, {8, 57324}, {16, 66576}}},
      {"vonng-sysbench", "sysbench-insert", "simple", "pg14", kPredicted,
       {{1, 10447}, {2, 18464}, {4, 31360}, {8, 55516}, {16, 63063}}},
      {"vonng-sysbench", "sysbench-write-only", "prepared", "pg14", kPredicted,
       {{1, 3969}, {2, 8444}, {4, 15828}, {8, 28962}, {16, 45589}}},
      {"freund", "select-only", "prepared", "pg13", kPredicted,
       {{1, 26842}, {10, 246923}}},
      {"freund", "select-only", "prepared", "pg14", kFitted,
       {{1, 26524}, {10, 249225}, {50, 709834}, {100, 1903616}, {200, 1949200}, {300, 1927881},
        {400, 1911065}, {500, 1926237}, {600, 1903047}, {700, 1886537}, {800, 1883769},
        {900, 1874638}, {1000, 1876402}, {1500, 1815104}, {2000, 1775435}, {3000, 1653954},
        {4000, 1582582}, {5000, 1512261}}},
      {"digoal", "select-only", "prepared", "pg14", kFitted,
       {{52, 1582846}, {104, 2062788}, {208, 2045995, 104}, {512, 1839027, 64},
        {2048, 1686426, 64}, {5000, 1595496, 50}}},
      {"vondra", "select-only", "simple", "pg17", kPredicted,
       {{1, 37193}, {8, 295528}, {16, 599667}, {32, 1209959}, {64, 2108966}, {96, 2420638},
        {160, 2895412}, {224, 3268373}}},
      {"vondra", "select-only", "prepared", "pg17", kFitted,
       {{1, 67785}, {8, 520852}, {16, 1048526}, {32, 2060952}, {64, 3074432}, {96, 3353859},
        {160, 3651306}, {224, 3785195}}},
      {"vondra", "wide-0", "simple", "pg17", kFitted,
       {{1, 17617}, {8, 137029}, {16, 274477}, {32, 546162}, {64, 979601}, {96, 1146694},
        {160, 1384710}, {224, 1532737}}},
      {"vondra", "wide-0", "prepared", "pg17", kPredicted,
       {{1, 50053}, {8, 370333}, {16, 743649}, {32, 1474614}, {64, 2347249}, {96, 2630928},
        {160, 3036337}, {224, 3206328}}},
      {"vondra", "wide-10", "simple", "pg17", kPredicted,
       {{1, 14752}, {8, 116074}, {16, 232225}, {32, 462696}, {64, 840169}, {96, 972767},
        {160, 1185724}, {224, 1296765}}},
      {"vondra", "wide-10", "prepared", "pg17", kPredicted,
       {{1, 49367}, {8, 369767}, {16, 736296}, {32, 1468162}, {64, 2334874}, {96, 2642326},
        {160, 3048474}, {224, 3207416}}},
      {"vondra", "wide-100", "simple", "pg17", kFitted,
       {{1, 5768}, {8, 31629}, {16, 51666}, {32, 64935}, {64, 61604}, {96, 52234}, {160, 40683},
        {224, 38061}}},
      {"vondra", "wide-100", "prepared", "pg17", kPredicted,
       {{1, 49639}, {8, 366611}, {16, 733026}, {32, 1447346}, {64, 2298290}, {96, 2587585},
        {160, 2950662}, {224, 3039300}}},
      {"vondra-locks", "select-only", "simple", "pg17", kPredicted,
       {{1, 39751}, {8, 305556}, {16, 612326}, {32, 1231089}, {64, 2133726}, {96, 2424232},
        {160, 2873372}, {224, 3261022}}},
      {"vondra-locks", "select-only", "prepared", "pg17", kPredicted,
       {{1, 65639}, {8, 505252}, {16, 1008112}, {32, 2011182}, {64, 3068982}, {96, 3343267},
        {160, 3655169}, {224, 3771443}}},
      {"vondra-locks", "wide-0", "simple", "pg17", kPredicted,
       {{1, 17588}, {8, 137276}, {16, 275017}, {32, 547414}, {64, 981559}, {96, 1144473},
        {160, 1385929}, {224, 1525986}}},
      {"vondra-locks", "wide-0", "prepared", "pg17", kPredicted,
       {{1, 48940}, {8, 364978}, {16, 729241}, {32, 1444909}, {64, 2310003}, {96, 2609272},
        {160, 3026176}, {224, 3211388}}},
      {"vondra-locks", "wide-10", "simple", "pg17", kPredicted,
       {{1, 14783}, {8, 116106}, {16, 231769}, {32, 463018}, {64, 838273}, {96, 981350},
        {160, 1177376}, {224, 1287161}}},
      {"vondra-locks", "wide-10", "prepared", "pg17", kPredicted,
       {{1, 48659}, {8, 365368}, {16, 725726}, {32, 1434545}, {64, 2312827}, {96, 2623519},
        {160, 3033431}, {224, 3202492}}},
      {"vondra-locks", "wide-100", "simple", "pg17", kPredicted,
       {{1, 5985}, {8, 47734}, {16, 96087}, {32, 191922}, {64, 357035}, {96, 423006},
        {160, 512781}, {224, 545126}}},
      {"vondra-locks", "wide-100", "prepared", "pg17", kPredicted,
       {{1, 48455}, {8, 364343}, {16, 723602}, {32, 1438405}, {64, 2307970}, {96, 2638092},
        {160, 3049338}, {224, 3209881}}},
      {"callaghan", "sysbench-insert", "simple", "pg10.23", kPredicted,
       {{1, 16083}, {10, 150739}}},
      {"callaghan", "sysbench-insert", "simple", "pg11.0", kPredicted,
       {{1, 17171}, {10, 161329}}},
      {"callaghan", "sysbench-insert", "simple", "pg11.10", kPredicted,
       {{1, 17052}, {10, 160239}}},
      {"callaghan", "sysbench-point-select", "prepared", "pg10.23", kFitted,
       {{1, 28928}, {10, 280444}, {20, 554203}, {40, 965313}}},
      {"callaghan", "sysbench-point-select", "prepared", "pg11.0", kPredicted,
       {{1, 30265}, {10, 294002}, {20, 574969}, {40, 980134}}},
      {"callaghan", "sysbench-point-select", "prepared", "pg11.10", kPredicted,
       {{1, 30340}, {10, 293087}, {20, 569204}, {40, 988291}}},
      // For these two he gives no rate of one client. It is 18.0's.
      {"callaghan", "sysbench-point-select", "prepared", "pg13.23", kPredicted,
       {{1, 30409}, {40, 971887}}},
      {"callaghan", "sysbench-point-select", "prepared", "pg14.20", kPredicted,
       {{1, 30409}, {40, 1004558}}},
      {"callaghan", "sysbench-point-select", "prepared", "pg18.0", kPredicted,
       {{1, 30409}, {48, 1350368}}},
      {"callaghan", "sysbench-update-index", "prepared", "pg10.23", kPredicted,
       {{1, 17832}, {10, 137471}}},
      {"callaghan", "sysbench-update-index", "prepared", "pg11.0", kPredicted,
       {{1, 18190}, {10, 143828}}},
      {"callaghan", "sysbench-update-index", "prepared", "pg11.10", kPredicted,
       {{1, 18215}, {10, 141192}}},
      {"callaghan", "sysbench-update-nonindex", "prepared", "pg10.23", kFitted,
       {{1, 18793}, {10, 163856}, {20, 185452}, {40, 113457}}},
      {"callaghan", "sysbench-update-nonindex", "prepared", "pg11.0", kPredicted,
       {{1, 19507}, {10, 173454}}},
      {"callaghan", "sysbench-update-nonindex", "prepared", "pg11.10", kPredicted,
       {{1, 19355}, {10, 171132}}},
      {"callaghan", "sysbench-update-one", "prepared", "pg10.23", kFitted,
       {{1, 23401}, {10, 80986}}},
      {"callaghan", "sysbench-update-one", "prepared", "pg11.0", kPredicted,
       {{1, 24350}, {10, 84241}}},
      {"callaghan", "sysbench-update-one", "prepared", "pg11.10", kPredicted,
       {{1, 24103}, {10, 82328}}},
      {"callaghan", "sysbench-write-only", "prepared", "pg10.23", kPredicted,
       {{1, 3960}, {10, 39338}}},
      {"callaghan", "sysbench-write-only", "prepared", "pg11.0", kPredicted,
       {{1, 4064}, {10, 41117}}},
      {"callaghan", "sysbench-write-only", "prepared", "pg11.10", kPredicted,
       {{1, 4089}, {10, 40721}}},
  };
  // clang-format on
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_SERVER_CURVES_H_
