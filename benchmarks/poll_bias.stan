// The poll bias model in vectorized, non-centered Stan. A count of zero omits that part of the model.
data {
  int race_count, bias_mean_count, undecided_race_count, undecided_cycle_count, group_count, house_count;
  array[race_count] int race_mean;
  array[undecided_race_count] int race_cycle, race_group;

  int poll_count;
  array[poll_count] int race, house;  // House 1 has no effect.
  vector[poll_count] time, share, result, sample_size;

  int undecided_poll_count;
  array[undecided_poll_count] int undecided_race;
  vector[undecided_poll_count] undecided_time, undecided_share;
}
transformed data {
  vector[poll_count] logit_result = logit(result);
}
parameters {
  vector[bias_mean_count] mu_alpha;
  vector[undecided_cycle_count] phi;
  vector[group_count] gamma;
  real mu_beta, mu_kappa, mu_b;
  real<lower=0> s_alpha, s_beta, s_tau2, s_kappa, s_a, s_b, s_w2;
  vector[race_count] z_alpha, z_beta;
  vector<lower=0>[race_count] z_tau2;
  vector[house_count] z_kappa;
  vector[undecided_race_count] z_a, z_b;
  vector<lower=0>[undecided_race_count] z_w2;
}
transformed parameters {
  vector[race_count] alpha = mu_alpha[race_mean] + s_alpha * z_alpha;
  vector[race_count] beta = mu_beta + s_beta * z_beta;
  vector[race_count] tau2 = s_tau2 * z_tau2;
  vector[house_count] kappa = mu_kappa + s_kappa * z_kappa;
  vector[undecided_race_count] a = phi[race_cycle] + s_a * z_a;
  vector[undecided_race_count] b = mu_b + s_b * z_b;
  vector[undecided_race_count] w2 = s_w2 * z_w2;
}
model {
  vector[race_count] race_bias = alpha
    - append_row(10 * gamma[race_group] .* a, zeros_vector(race_count - undecided_race_count));
  vector[poll_count] p = inv_logit(
    logit_result + race_bias[race] + beta[race] .* time + append_row(0, kappa)[house]
  );
  share ~ normal(p, sqrt(p .* (1 - p) ./ sample_size + tau2[race]));
  undecided_share ~ normal(a[undecided_race] + b[undecided_race] .* undecided_time, sqrt(w2)[undecided_race]);

  z_alpha ~ std_normal();
  z_beta ~ std_normal();
  z_tau2 ~ std_normal();
  z_kappa ~ std_normal();
  z_a ~ std_normal();
  z_b ~ std_normal();
  z_w2 ~ std_normal();
  mu_alpha ~ normal(0, 0.2);
  [mu_beta, mu_kappa, s_alpha, s_beta] ~ normal(0, 0.2);
  s_tau2 ~ normal(0, 0.05);
  s_kappa ~ exponential(20);
  gamma ~ double_exponential(0, 0.05);
  phi ~ normal(0.04, 0.01);
  [mu_b, s_a, s_b] ~ normal(0, 0.02);
  s_w2 ~ normal(0, 0.01);
}
