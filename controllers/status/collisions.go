package status

import (
	"fmt"
	"strings"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
	"nebula.io/appservice-operator/controllers/object"
	"nebula.io/appservice-operator/controllers/traffic"
)

// These bound what one Ingress or route says. Further apps are not counted, or each new one would rewrite the status of all.
const (
	maxRivals      = 3
	maxPlaces      = 3
	maxPlaceLength = 200
)

// collisionFindings are never faults, or anyone could make another team's app unready by naming its host.
func (o Observation) collisionFindings() (all []finding) {
	if len(o.Rivals) == 0 {
		return nil
	}
	for _, ref := range o.Children.Refs() {
		if !traffic.MayClaim(o.Children[ref]) {
			continue
		}
		collisions := traffic.Collisions(o.Children[ref], o.Rivals)
		for i, collision := range collisions[:min(len(collisions), maxRivals)] {
			message := o.describeCollision(ref, collision)
			if i == maxRivals-1 && len(collisions) > maxRivals {
				message += ". Further apps are left out"
			}
			all = append(all, finding{Ref: ref, reason: appv1.WarningHostConflict, message: message})
		}
	}
	return all
}

func (o Observation) describeCollision(ref object.Ref, collision traffic.Collision) string {
	other, field := collision.App.String(), "route"
	if collision.App.Namespace == o.App.Namespace {
		other = collision.App.Name
	}
	if ref.Kind == "Ingress" {
		field = o.ingressField(ref.Name)
	}
	var shown []string
	for _, place := range collision.Places[:min(len(collision.Places), maxPlaces)] {
		shown = append(shown, truncateTo(place, maxPlaceLength))
	}
	places := strings.Join(shown, ", ")
	if more := len(collision.Places) - len(shown); more > 0 {
		places += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("%s claims %s, and so does app %s, so one of them may get none of those requests. "+
		"Change the host or the path in spec.%s, or in that app", ref, places, other, field)
}
