// What real servers counted, built with LWLOCK_STATS, on 2 cores that they
// shared with pgbench. pg2011 is commit 2d6fee09eb, pg9.4 is ab76208e3d, pg9.6
// is b5bce6c1ec and pg18 is 9c5b9a280c.
//
// Each run began on freshly loaded and vacuumed tables, with shared_buffers
// 2GB and otherwise the settings of Haas 2011. The counts are the sums over
// pgbench's backends, their start and exit included.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_RECORDED_RUNS_H_
#define LWSIM_LIB_STUDIES_VALIDATION_RECORDED_RUNS_H_

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace lwsim::internal {

struct RecordedRun {
  std::string_view Server() const { return name.substr(0, name.find('-')); }
  std::string_view Protocol() const {
    return name.ends_with("-prepared") ? "prepared" : "simple";
  }

  std::string_view name;
  std::string_view script;
  bool unlogged;
  int scale;
  int clients;
  int64_t transactions;
  double tps;
  std::pair<std::string_view, std::string_view> setting;
  // XidGen X, ProcArray X, SInvalRead S, WALInsert X, ProcArray S, XactSLRU X,
  // XactSLRU S, LockManager X, LockFastPath X, BufferMapping S,
  // BufferContent S and BufferContent X.
  std::array<uint64_t, 12> counts;
};

// clang-format off
inline constexpr RecordedRun kRecordedRuns[] = {
    {"pg2011-p-c1", "tpcb-like", false, 100, 1, 37120, 1856.2, {},
     {37120, 37122, 371404, 256556, 371201, 37121, 9603252, 147771, 371564, 832826, 727266, 285231}},
    {"pg2011-p-c2", "tpcb-like", false, 100, 2, 57822, 2892.3, {},
     {57822, 57826, 578628, 363324, 618800, 57823, 20541771, 230850, 578948, 1332499, 1173578, 432945}},
    {"pg2011-p-c8", "tpcb-like", false, 100, 8, 44827, 2242.6, {},
     {44827, 44843, 449902, 277992, 737956, 44828, 17184712, 183907, 451182, 1048810, 921259, 343973}},
    {"pg2011-p-c8-N", "simple-update", false, 100, 8, 93900, 4697.1, {},
     {93900, 93916, 564552, 375891, 563410, 93902, 25627, 373753, 565352, 1449213, 1303052, 479036}},
    {"pg2011-p-c8-S", "select-only", false, 100, 8, 384514, 19240.6, {},
     {0, 16, 1154366, 1, 769036, 0, 1, 769380, 1154838, 1541183, 1925881, 0}},
    {"pg2011-p-c8-s1", "tpcb-like", false, 1, 8, 48090, 2405.3, {},
     {48090, 48106, 482532, 352791, 1989771, 48091, 28657201, 806051, 483812, 1281939, 1092943, 397615}},
    {"pg2011-p-c32", "tpcb-like", false, 100, 32, 41843, 2086.1, {},
     {41843, 41907, 424958, 258252, 829428, 41844, 3790093, 189675, 430078, 1000070, 908928, 333289}},
    {"pg2011-p-c32-control", "tpcb-like", false, 100, 32, 52354, 2594.8, {},
     {52354, 52418, 530068, 323292, 821506, 52355, 3048542, 237058, 535188, 1236703, 1130241, 410031}},
    {"pg2011-p-c80", "tpcb-like", false, 100, 80, 36749, 1819.4, {},
     {36749, 36909, 383810, 232068, 575953, 36750, 1011246, 200685, 396610, 917161, 832883, 312980}},
    {"pg2011-u-c1", "tpcb-like", true, 100, 1, 36795, 1840.1, {},
     {36795, 36797, 368154, 36797, 367951, 36796, 8356953, 146478, 368314, 826039, 721293, 282998}},
    {"pg2011-u-c8", "tpcb-like", true, 100, 8, 56704, 2813.9, {},
     {56704, 56720, 568672, 56706, 913412, 56705, 19159551, 232311, 569952, 1313757, 1155856, 427938}},
    {"pg2011-u-c32", "tpcb-like", true, 100, 32, 61620, 3023.3, {},
     {61620, 61684, 622728, 61622, 807122, 61621, 1802152, 277923, 627848, 1443683, 1324020, 476220}},
    {"pg2011-u-c32-nocommitrec", "tpcb-like", true, 100, 32, 62817, 3132.7, {"commit_record", "off"},
     {62817, 62881, 634698, 4, 763668, 62818, 146157, 282965, 639818, 1470935, 1347128, 485008}},
    {"pg2011-u-c32-wwd600", "tpcb-like", true, 100, 32, 57912, 2894.4, {"wal_writer_delay", "600ms"},
     {57912, 57976, 585648, 57914, 657170, 57913, 1356497, 261117, 590768, 1360360, 1249345, 449604}},
    {"pg2011-u-c32-wwd600-b", "tpcb-like", true, 100, 32, 104744, 2617.4, {"wal_writer_delay", "600ms"},
     {104744, 104808, 1056443, 104749, 1535587, 104747, 6101286, 471558, 1064038, 2380492, 2193630, 768664}},
    {"pg2011-p-c32-long", "tpcb-like", false, 100, 32, 886652, 2956.1, {},
     {886652, 886716, 8883152, 5425020, 9677024, 1240939, 15561574, 3962461, 8898376, 16589155, 16071030, 4494659}},
    {"pg2011-u-c32-long", "tpcb-like", true, 100, 32, 847850, 2813.8, {},
     {847850, 847914, 8495016, 847876, 9437446, 1175029, 14499164, 3789383, 8510124, 15912103, 15397262, 4326743}},
    {"pg9.4-p-c8", "tpcb-like", false, 100, 8, 35760, 2384.7, {},
     {35760, 35776, 0, 220420, 579736, 35761, 1600074, 77300, 432048, 841813, 739145, 277077}},
    {"pg9.6-p-c1", "tpcb-like", false, 100, 1, 24518, 1634.8, {},
     {24518, 2, 0, 193095, 245188, 24518, 860733, 50156, 294582, 557108, 412899, 213134}},
    {"pg9.6-p-c8", "tpcb-like", false, 100, 8, 38739, 2584.0, {},
     {38739, 176, 0, 274650, 395939, 38740, 331499, 83619, 467796, 909785, 683438, 330971}},
    {"pg9.6-p-c8-S", "select-only", false, 100, 8, 238218, 15889.5, {},
     {0, 16, 0, 0, 476476, 0, 9, 352, 1192402, 955234, 955290, 0}},
    {"pg9.6-p-c8-prepared", "tpcb-like", false, 100, 8, 54037, 3605.2, {},
     {54037, 290, 0, 378883, 550966, 54038, 882313, 117196, 813563, 3451065, 3139358, 451150}},
    {"pg9.6-u-c8", "tpcb-like", true, 100, 8, 46058, 3071.5, {},
     {46058, 159, 0, 46060, 469533, 46059, 122253, 99666, 555624, 1076715, 807888, 393349}},
    {"pg18-p-c1", "tpcb-like", false, 100, 1, 21277, 1418.8, {},
     {21279, 2, 0, 167855, 219015, 0, 733635, 44000, 255758, 548319, 401694, 187559}},
    {"pg18-p-c32", "tpcb-like", false, 100, 32, 34269, 2290.4, {},
     {34333, 209, 0, 243543, 379413, 34, 122408, 86425, 425116, 936118, 694134, 313515}},
    {"pg18-p-c8-N", "simple-update", false, 100, 8, 65529, 4375.4, {},
     {65545, 140, 0, 316554, 393563, 49, 12606, 135316, 526680, 1105699, 810733, 404865}},
    {"pg18-p-c8-S", "select-only", false, 100, 8, 203180, 13562.5, {},
     {16, 16, 0, 0, 406392, 0, 0, 352, 1017756, 814192, 814336, 0}},
    {"pg18-p-c8-probe", "tpcb-like", false, 100, 8, 52248, 2613.4, {},
     {52264, 140, 0, 368213, 548726, 41, 557990, 112618, 630448, 1423373, 1074712, 442250}},
};
// clang-format on

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_RECORDED_RUNS_H_
