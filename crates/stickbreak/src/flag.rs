//! The options and commands that a [`Message`](crate::Message) can name. A test holds each to the command line.

macro_rules! names {
    ($kind:ident: $($name:ident)*) => {
        $(
            #[doc = concat!("`", stringify!($name), "`, in lower case.")]
            pub const $name: $crate::message::$kind = $crate::message::$kind(stringify!($name));
        )*
        /// Every name.
        pub const ALL: &[$crate::message::$kind] = &[$($name),*];
    };
}

/// The commands.
pub mod command {
    names! { CommandName: PRIOR ELICIT IRT EFFECTS MIXED DENSITY SCORE RESUME SUMMARY REPORT COMPARE SENSITIVITY }
}

names! { Flag:
    AIM
    AIM_MEAN
    AIM_QUANTILE
    ALPHA
    ALPHA_PRIOR
    ARMS
    AT
    AT_MOST
    BASE
    BETWEEN
    CATEGORIES
    CELLS
    CHAINS
    CHI_SQUARE
    CLUSTERS
    COEFFICIENT_PRIOR
    COLUMN
    COMPONENTS
    CONDITIONED
    CONFIDENCE
    CORRELATION
    COVARIATES
    COVERAGE
    CO_CLUSTERING
    CUT
    CV
    DECIMAL
    DELIMITER
    DIF
    DIFFICULTY_PRIOR
    DIRICHLET
    DRAWS
    ENCODING
    ESTIMATE
    EVENTS
    EXCLUDE
    EXPECTED
    EXPOSURE
    FAMILY
    FINITE_MIXTURE
    FORCE
    FORMULA
    FREQUENCY
    GROUP
    GUESSING
    GUESSING_PRIOR
    HETEROGENEITY_PRIOR
    ID
    IDENTIFY
    INDEPENDENT
    INFORMATIVENESS
    ITEM
    ITEMS
    ITEM_COLUMN
    KEY
    LAMBDA
    LEVEL
    LOWER
    MAX_DRAWS
    MEAN
    MEASURE
    METHOD
    MISSING
    MODEL
    OFFSET
    OUT
    PLAUSIBLE_VALUES
    PMF
    POPULATION
    P_ALPHA
    P_MANY
    P_ONE
    P_WEIGHT
    REFERENCE
    REFIT
    RELIABILITY
    REPLICATE_FACTOR
    REPLICATE_WEIGHTS
    RESIDUAL_BY
    RESPONSE_COLUMN
    REVERSE
    SAMPLE_SIZE
    SAMPLING_WEIGHTS
    SCALE
    SCORE_TABLE
    SE
    SHEET
    SITE_SIZE
    SIZE_CV
    SLOPE_PRIOR
    SPREAD
    THREADS
    THRESHOLD
    TOLERATE
    TOP
    TRAIT
    TRANSFORM
    TRIALS
    UNIFORM
    UNIT
    UNITS
    UNIT_DRAWS
    UPPER
    VARIANCE
    VI
    WRONG
    REPEATS
}
