// Grafana's own types, as they look in a JSON file. The test appends the dashboards.
import type { Dashboard, GraphFieldConfig } from "@grafana/schema";
import type { Options as BarGauge } from "@grafana/schema/dist/esm/raw/composable/bargauge/panelcfg/x/BarGaugePanelCfg_types.gen";
import type { Options as Stat } from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type { Options as TimeSeries } from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

// An enum becomes its strings.
type Json<T> = unknown extends T ? T
  : T extends string ? `${T}`
  : T extends object ? { [Key in keyof T]: Json<T[Key]> }
  : T;

export interface Check {
  dashboard: Json<Dashboard>;
  graph: Json<GraphFieldConfig>;
  // Grafana fills in the options that a panel leaves out.
  bargauge: Partial<Json<BarGauge>>;
  stat: Partial<Json<Stat>>;
  timeseries: Partial<Json<TimeSeries>>;
}
