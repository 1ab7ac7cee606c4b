import numpy as np
import polars as pl

from pollhouse.models.fits import FitSettings
from pollhouse.models.likely_voters.methods import predict_turnout
from pollhouse.models.likely_voters.paper_models import build_predictor_matrices
from pollhouse.models.likely_voters.respondents import prepare_respondents, select_training_cycles


def drop_vote_history(training_cycles, cycles):
    return training_cycles | {
        cycle: prepare_respondents(training_cycles[cycle].drop("voted_last")) for cycle in cycles
    }


def count_rows(training_cycles):
    return sum(rows.height for rows in training_cycles.values())


def predict_2024(method, cycles, settings):
    return predict_turnout(method, 2024, select_training_cycles(2024, cycles), cycles[2024], settings)


def test_predictor_matrices_omit_predictor_that_most_training_rows_lack(synthetic_cycles):
    training_cycles = drop_vote_history(select_training_cycles(2016, synthetic_cycles), (2008, 2010, 2012))
    matrices = build_predictor_matrices("forest_pg", training_cycles, synthetic_cycles[2016])
    assert matrices.predictors == ("intent", "interest", "registered", "old_enough")
    assert matrices.training.height == count_rows(training_cycles)


def test_predictor_matrices_omit_cycle_that_lacks_used_predictor(synthetic_cycles):
    training_cycles = drop_vote_history(select_training_cycles(2016, synthetic_cycles), (2008,))
    matrices = build_predictor_matrices("forest_pg", training_cycles, synthetic_cycles[2016])
    assert "voted_last" in matrices.predictors
    assert matrices.training.height == count_rows(training_cycles) - training_cycles[2008].height


def test_predictor_matrices_use_coarsest_party_coding_of_any_cycle(synthetic_cycles):
    training_cycles = select_training_cycles(2016, synthetic_cycles)
    party_without_strength = pl.col("party_id").cast(pl.String).str.replace("strong_|weak_", "")
    training_cycles[2014] = prepare_respondents(training_cycles[2014].with_columns(party_without_strength))
    matrices = build_predictor_matrices("forest_pgad", training_cycles, synthetic_cycles[2016])
    assert matrices.training["party_strength"].n_unique() == matrices.poll["party_strength"].n_unique() == 3


def test_logit_recovers_true_probabilities(synthetic_respondents, synthetic_cycles):
    propensity = predict_2024("logit_pgad", synthetic_cycles, FitSettings()).propensity
    true_probabilities = synthetic_respondents.filter(cycle=2024)["turnout_probability"]
    assert np.corrcoef(propensity, true_probabilities)[0, 1] > 0.95


def test_forest_importance_ranks_true_predictors_first(synthetic_cycles):
    importance = predict_2024("forest_pgad", synthetic_cycles, FitSettings(trees=20)).importance
    signal_importances = [importance[predictor] for predictor in ("intent", "voted_last")]
    noise_importances = [
        abs(importance[predictor]) for predictor in ("gender", "race", "education", "income")
    ]
    assert min(signal_importances) > 2 * max(noise_importances)
