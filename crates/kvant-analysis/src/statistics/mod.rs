//! The statistics of oscillators and spaceships, with LifeWiki's definitions.

mod rule_range;

pub use rule_range::RuleRange;

use crate::context::{Context, MemoryShare};
use crate::objects::{Cell, ListCell, dispatch_cell_type, get_state};
use crate::simulation::Simulation;
use crate::{AnalysisError, Analyzer, Identity};
use kvant_core::hash::HashSet;
use kvant_core::{Pattern, Stop};
use rule_range::UsedTransitions;

/// Measurements over one period of a still life, an oscillator or a spaceship.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Statistics {
    /// The mean number of cells that change state in a generation.
    pub heat: f64,
    /// The fraction of the rotor and stator cells that are in the rotor. A spaceship has none.
    pub volatility: Option<f64>,
    /// The number of cells that change state at some generation. A spaceship has none.
    pub rotor_cell_count: Option<u64>,
    /// The number of non-empty cells that never change state. A spaceship has none.
    pub stator_cell_count: Option<u64>,
    /// The least population of any phase.
    pub min_population: u64,
    /// The greatest population of any phase.
    pub max_population: u64,
    /// The rules under which the pattern evolves identically, in the narrowest of the outer-totalistic,
    /// isotropic and MAP families that has its own rule. Only for 3x3 rules on the unbounded plane.
    pub rule_range: Option<RuleRange>,
    /// The same among the isotropic rules, if its own rule is one and has the Moore neighbourhood.
    pub isotropic_rule_range: Option<RuleRange>,
}

impl Analyzer {
    /// Measures `pattern`, whose `identity` comes from [`identify`](Self::identify).
    ///
    /// Returns `None` unless the pattern recurs and its population times its period is at most
    /// [`MAX_CELL_GENERATIONS`](Self::MAX_CELL_GENERATIONS).
    ///
    /// ```
    /// # use kvant_analysis::Analyzer;
    /// let (analyzer, blinker) = (Analyzer::new(), kvant_io::parse("3o!")?);
    /// let identity = analyzer.identify(&blinker)?;
    /// let statistics = analyzer.compute_statistics(&blinker, &identity)?.unwrap();
    /// assert_eq!((statistics.heat, statistics.volatility), (4.0, Some(0.8)));
    /// assert_eq!(statistics.rule_range.unwrap().min.to_string(), "B3/S2");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`identify`](crate::identify), and [`Error::Stopped`](kvant_core::Error::Stopped) if the
    /// budget or the memory cap interrupts it.
    pub fn compute_statistics(
        &self,
        pattern: &Pattern,
        identity: &Identity,
    ) -> Result<Option<Statistics>, AnalysisError> {
        let context = &Context::new(self, pattern)?;
        let population = context.pattern.population();
        let Some(period) = (identity.period())
            .filter(|&period| identity.is_proved() && period > 0)
            .filter(|&period| population * period <= Self::MAX_CELL_GENERATIONS)
        else {
            return Ok(None);
        };
        let is_stationary = identity.speed().is_none();
        let statistics = Simulation::start(context)?.and_then(|simulation| {
            dispatch_cell_type!(context.pattern.rule(), C => {
                measure::<C>(simulation, period, is_stationary)
            })
        });
        let to_error = |stop| context.restate_stop(stop).at(pattern.generation());
        Ok(Some(statistics.map_err(to_error)?))
    }
}

fn measure<C: ListCell>(
    mut simulation: Simulation,
    period: u64,
    is_stationary: bool,
) -> Result<Statistics, Stop> {
    let (context, rule) = (simulation.context, simulation.context.pattern.rule());
    let mut transitions = (context.has_objects() && rule.is_life_like()).then(UsedTransitions::new);
    let mut cells: Vec<C> = simulation.list_cells(MemoryShare::Proof)?;
    let mut rotor = HashSet::<Cell>::default();
    let (mut change_count, mut min_population, mut max_population) = (0, u64::MAX, 0);
    for time in 1..=period {
        let population = cells.len() as u64;
        min_population = min_population.min(population);
        max_population = max_population.max(population);
        context.reserve_cells(MemoryShare::Proof, population + rotor.len() as u64 / 2)?;
        if let Some(transitions) = &mut transitions {
            let is_inverted = rule.background_is_live(simulation.is_odd());
            transitions.add_generation(&cells, is_inverted, &context.budget)?;
        }
        simulation.step_to(time)?;
        let next: Vec<C> = simulation.list_cells(MemoryShare::Proof)?;
        let changed = (cells.iter()).filter(|it| get_state(&next, it.position()) != it.state());
        let born = (next.iter()).filter(|it| get_state(&cells, it.position()) == 0);
        for cell in changed.chain(born) {
            change_count += 1u64;
            if is_stationary {
                rotor.insert(cell.position());
            }
        }
        cells = next;
    }
    let rotor_cell_count = rotor.len() as u64;
    let stator = cells.iter().filter(|it| !rotor.contains(&it.position()));
    let stator_cell_count = stator.count() as u64;
    let volatility = rotor_cell_count as f64 / (rotor_cell_count + stator_cell_count) as f64;
    let transitions = transitions.as_ref();
    Ok(Statistics {
        heat: change_count as f64 / period as f64,
        volatility: is_stationary.then_some(volatility),
        rotor_cell_count: is_stationary.then_some(rotor_cell_count),
        stator_cell_count: is_stationary.then_some(stator_cell_count),
        min_population,
        max_population,
        rule_range: transitions.map(|it| it.find_rule_range(rule)),
        isotropic_rule_range: transitions.and_then(|it| it.find_isotropic_rule_range(rule)),
    })
}
