// Package render turns an AppService into the typed apply configurations of its
// children. It is pure: the same input gives the same bytes. It sees no live object.
//
// An apply configuration holds only the fields that we have an opinion on. What
// it leaves out stays with its other owners, or is removed if it was only ours.
//
// Two apps with the same spec have the same children, whatever specs they had before, except for:
//
//   - claims and generated Secrets, which are kept, and the addresses and node ports that the cluster allocated;
//   - the revision of the class, while that is being rolled out;
//   - the release record, the history, the outbox, and the Jobs of the last hook and of the last failed hook;
//   - the outcomes of a Deployment's earlier revisions and the origin of its last;
//   - the record of a restore that has not succeeded;
//   - in a pod template, the mark of a restart, the gate of a stop, and the config hash, which appears
//     only once config has changed;
//   - a CronJob's starting deadline, from when it is resumed until its next run;
//   - the paths that cert-manager adds to an Ingress during a challenge;
//   - the number of pods under an autoscaler, and the selector of an adopted Deployment.
package render
