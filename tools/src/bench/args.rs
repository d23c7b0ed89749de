//! The command line of `throng bench`.

use std::path::PathBuf;

use clap::value_parser;
use throng::Backend;

use crate::run::{BACKENDS, one_of};

#[derive(Debug, clap::Args)]
pub struct BenchArgs {
    /// The workload of the tick rows [default: 16 shared goals in a generated city, with four moves]
    #[arg(value_name = "SCENARIO.toml")]
    pub scenario: Option<PathBuf>,
    /// The map of the tick rows
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// The crowds of the tick rows [default: 200,1000,10000,100000,1000000; with a scenario or a map, as for run]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    pub agents: Vec<u32>,
    /// The length of each run [default: the scenario's; else 1,000, or fewer above 100,000 agents]
    #[arg(long, value_name = "T", value_parser = value_parser!(u64).range(1..))]
    pub ticks: Option<u64>,
    /// The thread counts to try [default: 1, 2, 4 and so on, and all cores]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pub threads: Vec<usize>,
    /// auto adds the rows of a GPU if there is one, cpu loads no driver, and gpu fails without one
    #[arg(long, value_name = "WHERE", value_parser = one_of(BACKENDS), ignore_case = true, default_value = "auto")]
    pub backend: Backend,
    /// Run only these groups of rows
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',', ignore_case = true)]
    only: Vec<RowGroup>,
    /// Use small inputs: the same checks within seconds, and times that mean little
    #[arg(long)]
    pub quick: bool,
    /// Print the rows as a JSON list
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum RowGroup {
    Congestion,
    Labels,
    Sort,
    Distance,
    Radius,
    Tick,
}

impl BenchArgs {
    pub fn wants(&self, group: RowGroup) -> bool {
        self.only.is_empty() || self.only.contains(&group)
    }
}
