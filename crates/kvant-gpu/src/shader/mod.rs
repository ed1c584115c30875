//! The WGSL source of every shader.

mod formula;
mod rule;

pub(crate) use rule::RuleCode;

/// The threads in a workgroup of the tile shader and of the utility shaders.
pub(crate) const WORKGROUP_SIZE: u32 = 256;

/// The threads in a workgroup of the strip shader. They do not cooperate, so a small workgroup only
/// spreads them more evenly over the device.
pub(crate) const STRIP_WORKGROUP_SIZE: u32 = 64;

/// The shaders that do not depend on the rule.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Utility {
    Export,
    Import,
    Random,
    Summary,
    Wrap,
}

impl Utility {
    pub(crate) const ALL: [Self; 5] = [
        Self::Export,
        Self::Import,
        Self::Random,
        Self::Summary,
        Self::Wrap,
    ];

    pub(crate) fn source(self) -> String {
        let body = match self {
            Self::Export => include_str!("export.wgsl"),
            Self::Import => include_str!("import.wgsl"),
            Self::Random => include_str!("random.wgsl"),
            Self::Summary => include_str!("summary.wgsl"),
            Self::Wrap => include_str!("wrap.wgsl"),
        };
        prelude(WORKGROUP_SIZE) + body
    }
}

fn prelude(workgroup_size: u32) -> String {
    format!(
        "const WORKGROUP_SIZE = {workgroup_size}u;\n{}",
        include_str!("common.wgsl")
    )
}

/// What the two stepping shaders of one program have in common.
#[derive(Debug)]
pub(crate) struct StepSource<'a> {
    pub(crate) rule: &'a RuleCode,
    pub(crate) halo: u32,
    pub(crate) is_walled: bool,
}

impl StepSource<'_> {
    /// The tile shader, for tiles of `tile_width` blocks.
    pub(crate) fn tiles(&self, tile_width: u32) -> String {
        let constants = format!("const TILE_WIDTH = {tile_width}u;\n");
        self.prelude(WORKGROUP_SIZE) + &constants + include_str!("tiles.wgsl")
    }

    /// The strip shader, which steps `stage_count` generations from an even generation.
    pub(crate) fn strips(&self, stage_count: u32) -> String {
        // A stage's rows rotate through three roles, so three copies of the loop body need no moves.
        let (head, rest) = include_str!("strips.wgsl")
            .split_once("//unroll{")
            .expect("the template has the marker");
        let (body, tail) = rest
            .split_once("//unroll}")
            .expect("the template has the marker");
        let stages = self.rule.stages(stage_count);
        self.prelude(STRIP_WORKGROUP_SIZE) + &stages + head + &body.repeat(3) + tail
    }

    fn prelude(&self, workgroup_size: u32) -> String {
        let Self {
            rule,
            halo,
            is_walled,
        } = self;
        format!(
            "{}const HALO = {halo}u;\nconst IS_WALLED = {is_walled};\n{}{}",
            prelude(workgroup_size),
            include_str!("step.wgsl"),
            rule.functions()
        )
    }
}
