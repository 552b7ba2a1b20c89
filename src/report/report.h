// Puts the results of src/inspect into words, for the command line and for Python. It prints
// nothing.
#pragma once

#include "inspect/check/check.h"
#include "inspect/diff/diff.h"
#include "inspect/prune/prune.h"
#include "inspect/size/size.h"
#include "report/page.h"

namespace gpubin::report {

// The text of a check is written to be passed on as it is: first the verdict, then each cause with
// the one thing to do about it, and then the table. With `verbose`, every result is explained and
// no list of names is cut short.
std::string text_of(const inspect::CheckRequest& request, const inspect::CheckReport& report,
                    bool verbose, const Screen& screen = {});
// `top` is the most files or kernels to show, or 0 for all.
std::string text_of(const inspect::SizeRequest& request, const inspect::SizeReport& report,
                    size_t top, const Screen& screen = {});
// Unless `verbose`, each list is cut to its first few lines, so that the whole fits a screen.
std::string text_of(const inspect::DiffReport& report, bool verbose, const Screen& screen = {});
std::string text_of(const inspect::PruneRequest& request, const inspect::PruneReport& report);

inline constexpr size_t kDefaultTop = 10;

// A line that goes beside a result, in whichever form that is given.
struct Remark {
  std::string text;
  bool is_error = false;
};

std::vector<Remark> remarks_on(const inspect::CheckReport& report, bool verbose);
std::vector<Remark> remarks_on(const inspect::SizeReport& report);
std::vector<Remark> remarks_on(const inspect::PruneReport& report);

struct MissingLibrary {
  std::string name;
  std::string needed_by;
};

// A program may lack dozens of shared libraries, so they share one remark. It names the first few
// or, with `all`, every one. There is no remark if none is missing.
std::vector<Remark> remarks_on(const std::vector<MissingLibrary>& libraries, bool all);

}  // namespace gpubin::report
