"""A paragraph of methods for each kind of result, with its references, to paste into a paper."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from circakit import __version__
from circakit.results import Result
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import PeriodRange

Options = Mapping[str, Any]

# A paragraph's references are those whose key it mentions.
REFERENCES = {
    "Agostinelli et al. 2016": "Agostinelli F, Ceglia N, Shahbaba B, Sassone-Corsi P, Baldi P "
    "(2016) What time is it? Deep learning approaches for circadian rhythms. Bioinformatics 32:i8.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995) Controlling the false "
    "discovery rate. Journal of the Royal Statistical Society B 57:289.",
    "Glynn et al. 2006": "Glynn EF, Chen J, Mushegian AR (2006) Detecting periodic patterns in "
    "unevenly spaced gene expression time series using Lomb-Scargle periodograms. Bioinformatics "
    "22:310.",
    "Hughes et al. 2010": "Hughes ME, Hogenesch JB, Kornacker K (2010) JTK_CYCLE: an efficient "
    "nonparametric algorithm for detecting rhythmic components in genome-scale data sets. Journal "
    "of Biological Rhythms 25:372.",
    "Lei et al. 2018": "Lei J, G'Sell M, Rinaldo A, Tibshirani RJ, Wasserman L (2018) "
    "Distribution-free predictive inference for regression. Journal of the American Statistical "
    "Association 113:1094.",
    "Pourzanjani et al. 2015": "Pourzanjani A, Herzog ED, Petzold LR (2015) On the inference of "
    "functional circadian networks using Granger causality. PLoS ONE 10:e0137540.",
    "Smyth 2004": "Smyth GK (2004) Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Statistical Applications in Genetics and "
    "Molecular Biology 3:3.",
    "Wu et al. 2016": "Wu G, Anafi RC, Hughes ME, Kornacker K, Hogenesch JB (2016) MetaCycle: an "
    "integrated R package to evaluate periodicity in large scale data. Bioinformatics 32:3351.",
    "Yang and Su 2010": "Yang R, Su Z (2010) Analyzing circadian expression data by harmonic "
    "regression based on autoregressive spectral estimation. Bioinformatics 26:i168.",
}
BASELINE_CITATIONS = {
    "arser": "Yang and Su 2010",
    "ls": "Glynn et al. 2006",
    "jtk": "Hughes et al. 2010",
}
TOOL = f"circakit {__version__}"
ADJUSTED = "adjusted for multiple testing (Benjamini and Hochberg 1995)"
ESTIMATED = (
    "Period, peak and amplitude were estimated by a neural network, grown from BIO_CYCLE "
    "(Agostinelli et al. 2016)."
)


def methods_paragraph(result: Result, options: Options) -> str:
    """Describe how a result was made, given its command's options, and list the references."""
    text = PARAGRAPHS[type(result).__name__](result, options)
    references = [entry for citation, entry in REFERENCES.items() if citation in text]
    return "\n".join([text, *references])


def _describe_data(result: Any, options: Options) -> str:
    """Say what a command on a time course was given, and how it was scaled and adjusted."""
    study, scaled = result.study, result.scaled
    times = np.unique(study.times)
    text = (
        f"The data were {len(study.ids):,} features in {len(study.times):,} samples, at "
        f"{len(times):,} times from {times[0]:g} to {times[-1]:g} h. "
        f"Values were {scaled.description}."
    )
    if (scaled.size_factors != 1).any() and not options["normalise_to"]:
        text += " Size factors were a mean of ratios, weighted towards steady features."
    if result.covariates:
        text += f" The model included {_join(result.covariates)}."
    return text


def _join(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def _describe_periods(options: Options) -> str:
    shortest, longest = options["period"]
    return f"{shortest:g} h" if shortest == longest else f"{shortest:g} to {longest:g} h"


def _describe_f_test(result: Any, options: Options) -> str:
    """Name `detect`'s test, with only the nuisance terms that the sampling times gave it."""
    # Imported here, since it loads SciPy, which `clock` does without.
    from circakit.rhythms.model.nuisance import harmonic_terms, step_terms, trend_terms

    periods = PeriodRange(*options["period"])
    times = {c.name: c.times for c in result.conditions if c.name in result.noise}
    builders: dict[str, Callable[..., Any]] = {
        "trends": trend_terms,
        "steps between days": step_terms,
        "harmonics": harmonic_terms,
    }
    terms = []
    for term, build in builders.items():
        where = [name for name in times if len(build(times[name], periods))]
        if where:
            terms.append(term if len(where) == len(times) else f"{term} (in {_join(where)})")
    beside = f" beside {_join(terms)}" if terms else ""
    return f"an F test of a cosine, by generalised least squares{beside}"


def _describe_noise(result: Any) -> str:
    """Say which parts of the noise model were fitted, by what the summary shows of each."""
    noise = result.noise.values()
    text = ""
    if any(fit.prior_df > 0 for fit in noise):
        text += " Variances were moderated (Smyth 2004)."
    learnt = []
    if any(round(fit.shared_noise, 2) for fit in noise):
        learnt.append("noise that samples share")
    if any(round(fit.factors, 1) for fit in noise):
        learnt.append("latent factors")
    if learnt:
        text += f" The model allowed for {_join(learnt)}, learnt from the whole table."
    return text


def _describe_count_weights(result: Any) -> str:
    weighted = any(condition.sample_terms.weights is not None for condition in result.conditions)
    return " Log counts were weighted by their precision." if weighted else ""


def _amplitude_clause(options: Options) -> str:
    least = options["min_amplitude"]
    return f", with an amplitude of at least {least:g}" if least else ""


def _detection(result: Any, options: Options) -> str:
    method = options["method"]
    if not result.results.p_value.count():
        return f"{_describe_data(result, options)} {TOOL} could test no feature."
    model = ""
    if method == "cosinor":
        test = f"cosinor regression at {PeriodRange(*options['period']).middle:g} h"
    elif method == "biocycle":
        test = (
            "BIO_CYCLE (Agostinelli et al. 2016), whose two neural networks were trained on "
            "simulated series at the study's own times, with Monte Carlo p-values"
        )
        if any(len(set(each.times)) < len(each.times) for each in result.conditions):
            model = " Replicates were averaged."
    elif method in BASELINES:
        citation = f" ({BASELINE_CITATIONS[method]})" if method in BASELINE_CITATIONS else ""
        test = f"{BASELINES[method].label}{citation}, as MetaCycle computes it (Wu et al. 2016)"
    else:
        test = _describe_f_test(result, options)
        model = f"{_describe_count_weights(result)}{_describe_noise(result)} {ESTIMATED}"
    return (
        f"{_describe_data(result, options)} Rhythms with a period of {_describe_periods(options)} "
        f"were sought with {TOOL}, by {test}.{model} p-values were {ADJUSTED}, and features with "
        f"q < {result.fdr:g}{_amplitude_clause(options)} were called rhythmic."
    )


def _untimed_detection(result: Any, options: Options) -> str:
    adjusted = f" The model included {_join(result.covariates)}." if result.covariates else ""
    apart = ", within each condition" if len(result.conditions) > 1 else ""
    leak = ""
    if any(round(fit.factors, 1) for fit in result.noise.values()):
        leak = (
            " Each p-value was the larger of those with and without the factors, which absorb "
            "noise that leaks into inferred times."
        )
    return (
        f"The data were {len(result.study.ids):,} features in {len(result.study.times):,} "
        f"{result.species} samples. Values were {result.scaled.description}.{adjusted} With "
        f"{TOOL}, each sample's time of day was inferred from {result.stamps.genes_found.max()} "
        f"clock genes{apart}{_hours_clause(options)}. The other features were tested against those "
        f"times, by an F test of a cosine of 24 h.{_describe_count_weights(result)}"
        f"{_describe_noise(result)}{leak} p-values were {ADJUSTED}, and features with "
        f"q < {result.fdr:g}{_amplitude_clause(options)} were called rhythmic."
    )


def _hours_clause(options: Options) -> str:
    hours = options.get("hours")
    return "" if hours is None else f", given sampling between {hours[0]:g} and {hours[1]:g} h"


def _pathways(result: Any, options: Options) -> str:
    table = result.results
    fewest, most = options["size"]
    enrichment = ""
    if table.enrichment_p_value.count():
        enrichment = (
            " Enrichment was tested by the length of the members' mean cosinor vector against that "
            "of the other genes, with a variance widened for the correlation of their residuals."
        )
    return (
        f"{_describe_data(result, options)} {table['set'].nunique():,} sets with {fewest} to "
        f"{most} tested genes were analysed with {TOOL}. The mean of each set's standardised genes "
        f"was tested for a rhythm with a period of {_describe_periods(options)}, by "
        f"{_describe_f_test(result, options)}.{_describe_noise(result)} {ESTIMATED}"
        f"{enrichment} p-values were {ADJUSTED}, and sets with "
        f"q < {result.fdr:g}{_amplitude_clause(options)} were called."
    )


def _comparison(result: Any, options: Options) -> str:
    if not result.results.p_value.count():
        return f"{_describe_data(result, options)} {TOOL} could compare no feature."
    within = f", within each level of {result.within}" if result.within else ""
    # Only a comparison between subjects fits no noise model.
    errors = _describe_noise(result)
    if not result.noise:
        errors = " Standard errors were cluster-robust, with the subject as the cluster."
    also = ""
    if "period_p_value" in result.results and result.results.period_p_value.count():
        also += " Each condition's own period was fitted too, and a change of it was tested."
    if result.within:
        also += f" The changes were tested for an interaction with {result.within}."
    weighted = ", with weights from the pooled rhythm" if np.nanstd(result.weights) > 1e-9 else ""
    return (
        f"{_describe_data(result, options)} Rhythms of {result.cycle:g} h were compared with those "
        f"of {result.compared[0]}{within}, with {TOOL}. A cosine was fitted to each condition, and "
        f"the difference itself was tested.{_describe_count_weights(result)}{errors}{also} "
        f"p-values were {ADJUSTED}{weighted}. Features with q < "
        f"{result.fdr:g}{_amplitude_clause(options)} were called gained or lost if a rhythm was "
        "detected in just one of the two conditions, and otherwise changed. A rhythm was called "
        "the same only if its 90% intervals ruled out a twofold change of amplitude and a shift of "
        "an eighth of a cycle."
    )


def _time_stamps(result: Any, options: Options) -> str:
    timed = result.results.dropna(subset="time_h")
    if timed.empty:
        return f"{TOOL} could estimate the time of day of no sample."
    source = f" of GEO's {_join(list(timed.series.unique()))}" if "series" in timed else ""
    samples = "1 sample" if len(timed) == 1 else f"{len(timed):,} samples"
    opening = f"The time of day of {samples}{source} was estimated with {TOOL}"
    if result.by_bioclock:
        return (
            f"{opening}, by BIO_CLOCK (Agostinelli et al. 2016): a neural network on 16 clock "
            "genes, built as published, and trained on public mouse time courses."
        )
    if subject := result.results.attrs.get("baseline_by"):
        manner = f"as one cohort, less each {subject}'s own baseline"
    elif options.get("cohort"):
        manner = f"as one cohort, less its own baseline{_hours_clause(options)}"
    else:
        manner = "one by one"
    if result.species:
        tissue = f" of {options['tissue']}" if options.get("tissue") else ""
        calibration = {
            "mouse": "The 90% intervals were calibrated on studies left out of training.",
            "human": "Timed human studies set its offset from the mouse and its 90% intervals.",
        }[result.species]
        model = (
            "whose model of clock genes was grown from BIO_CLOCK (Agostinelli et al. 2016) and "
            f"trained on public mouse time courses. {calibration} The samples were read as "
            f"{result.species} samples{tissue}, {manner}."
        )
    else:  # The clock is one that the user trained.
        model = (
            "by a ridge regression that it had trained on timed samples, with 90% conformal "
            f"intervals (Lei et al. 2018). The samples were read {manner}."
        )
    n_uncertain = (timed.status == "uncertain").sum()
    doubts = f" The time of {n_uncertain:,} of them was marked uncertain." if n_uncertain else ""
    return f"{opening}, {model}{doubts}{_describe_verdicts(result)}"


def _describe_verdicts(result: Any) -> str:
    """Say what was measured of the conditions' clocks, and against what."""
    if result.groups is None:
        return ""
    judged = result.groups[result.groups.condition != result.groups.compared_with]
    measures = {"shift_h": "shift", "strength": "strength (the relative size of its rhythm)"}
    measured = [name for column, name in measures.items() if judged[column].notna().any()]
    if not measured:
        return ""
    clock = "each condition's clock" if len(result.groups) > 1 else "the samples' clock"
    conditions = set(result.groups.condition)
    against = [
        name if name in conditions else f"a {name}" for name in judged.compared_with.unique()
    ]
    times = ", at the samples' stated times" if result.design.stated_time_h.notna().any() else ""
    return f" Against {' or '.join(against)}{times}, {clock} was judged by its {_join(measured)}."


def _training(result: Any, _: Options) -> str:
    return (
        f"A clock was trained on {len(result.predictions):,} timed samples with {TOOL}, as a mean "
        "of ridge regressions on the most rhythmic features. Features and penalties were chosen "
        f"inside each fold of a cross-validation that left out each {result.left_out} whole, whose "
        "errors also calibrated the 90% intervals (Lei et al. 2018)."
    )


def _inference(result: Any, _: Options) -> str:
    method = {
        "learned": "a neural network trained on simulations of the coupled clock cells of "
        "Pourzanjani et al. 2015, as mRNA and through luciferase",
        "afgc": "Granger causality on the rising phases (AFGC; Pourzanjani et al. 2015)",
        "lasso-afgc": "group-LASSO Granger causality on the rising phases (LASSO AFGC; "
        "Pourzanjani et al. 2015)",
    }[result.method]
    if result.too_short:
        calls = "The recording was too short to call any."
    else:
        calls = f"Pairs were called at a false-discovery rate of {result.fdr:g}."
    return (
        f"Directed links among {result.results.source.nunique():,} cells were scored with {TOOL}, "
        f"by {method}. {calls}"
    )


def _periodicity(result: Any, options: Options) -> str:
    times, table, groups = result.study.times, result.results, result.groups
    shortest, longest = result.period_range
    text = (
        f"{len(table):,} traces were analysed from {times[0]:.4g} to {times[-1]:.4g} h with {TOOL}."
    )
    if table.p_value.isna().all():
        return f"{text} All were too short to test."
    text += (
        f" Each was tested for a rhythm of {shortest:g} to {longest:g} h against a "
        "Gaussian-process baseline and noise, by the harmonic mean of the p-values of a "
        f"periodogram. These were {ADJUSTED}, and traces with q < {options['fdr']:g} were called "
        "rhythmic."
    )
    if table.period_h.notna().any():
        text += (
            " Rhythms were fitted as damped waves whose phase may drift, by restricted maximum "
            "likelihood."
        )
        if result.treatment is not None:
            text += (
                f" Phase, period and amplitude could change at the treatment, at "
                f"{result.treatment:g} h."
            )
        elif n_resets := table.reset_h.count():
            text += f" A step of phase was found and fitted in {n_resets:,} of them."
    tests = {
        "in their means by t tests (Welch's, given replicates)": groups.p_value,
        "in their shares of rhythmic traces by Fisher's exact test": groups.rhythmic_p_value,
    }
    if ran := [name for name, p_values in tests.items() if p_values.notna().any()]:
        within = result.comparisons.within
        reference = f"the reference of their own {within}" if within else groups.condition[0]
        text += (
            f" With the trace as the unit, conditions were compared with {reference} "
            f"{', and '.join(ran)}."
        )
    return text


def _plan(result: Any, _: Options) -> str:
    return (
        f"Power was estimated with {TOOL}, by simulating each design in independent normal noise "
        f"and running its own test for {result.sought} at q < {result.fdr:g}. "
        + " ".join(result.assumed)
    )


# The writer for each class of result. The classes are named and not imported, so that one command
# loads no other's modules; that is also why the writers take `Any`.
PARAGRAPHS: dict[str, Callable[[Any, Options], str]] = {
    "Detection": _detection,
    "UntimedDetection": _untimed_detection,
    "Comparison": _comparison,
    "Pathways": _pathways,
    "TimeStamps": _time_stamps,
    "Training": _training,
    "Inference": _inference,
    "Periodicity": _periodicity,
    "Plan": _plan,
}
