#include "store/baseline.h"
#include "report/formats.h"

int write_baseline_report(const Inventory *inventory, const ReportOptions *options, FILE *out,
                          Error *error)
{
    (void)options;
    AUTO_BASELINE Baseline baseline = {0};
    if (baseline_add_inventory(&baseline, inventory, error) < 0)
        return -1;
    baseline_write(&baseline, out);
    return 0;
}
