# A patch for Argo CD's ConfigMap: the health of an AppService and of a class, and an AppService's actions.
# Argo CD runs these scripts without Lua's string library.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.app.nebula.io_AppService: |
    local status = obj.status or {}
    if obj.metadata.deletionTimestamp ~= nil then
      return {status = "Progressing", message = "The AppService is being deleted"}
    end
    if status.conditions == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator to see the spec"}
    end

    local conditions = {Ready = {}, Available = {}, Stalled = {}}
    for _, condition in ipairs(status.conditions) do
      conditions[condition.type] = condition
    end

    local health = "Progressing"
    if conditions.Ready.status == "True" then
      health = "Healthy"
    elseif conditions.Stalled.status == "True" or status.phase == "Degraded" then
      health = "Degraded"
    -- A sync waits until it sees Healthy or Degraded, and a stop or a pause that Git asks for would never end that wait.
    elseif status.phase == "Stopped" and conditions.Ready.reason ~= "Restoring" then
      health = "Healthy"
    elseif status.phase == "Paused" then
      health = conditions.Available.reason == "DeploymentUnavailable" and "Degraded" or "Healthy"
    elseif conditions.Ready.reason == "AwaitingPromotion" or conditions.Ready.reason == "Frozen" then
      health = "Suspended"
    end
    return {status = health, message = status.message}

  resource.customizations.health.app.nebula.io_AppServiceClass: |
    local status = obj.status or {}
    if status.phase == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator to see the spec"}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Ready" and condition.reason == "Frozen" then
        return {status = "Suspended", message = status.message}
      end
    end
    local health = {Ready = "Healthy", Paused = "Healthy", Halted = "Degraded", Invalid = "Degraded"}
    return {status = health[status.phase] or "Progressing", message = status.message}

  # Discovery only greys out the menu, so each action checks again that it is allowed.
  resource.customizations.actions.app.nebula.io_AppService: |
    discovery.lua: |
      local status = obj.status or {}
      local release = status.observedGeneration == obj.metadata.generation and status.release or {}
      local back = release.goodRevision ~= nil
      local abortable = {Waiting = true, Hook = true, Canary = true, Verify = back, Promoting = back}
      local gated = {Waiting = true, Hook = true, Verify = true, Canary = true}
      return {
        promote = {disabled = release.stage ~= "Canary"},
        ["promote-full"] = {disabled = not gated[release.stage or ""]},
        abort = {disabled = not abortable[release.stage or ""]},
        retry = {disabled = release.stage ~= "Failed" and release.stage ~= "PostDeploy"},
        restart = {disabled = obj.spec.paused == true or (obj.spec.cronJob ~= nil and #(obj.spec.processes or {}) == 0)},
      }
    definitions:
      - name: promote
        action.lua: |
          local status = obj.status or {}
          local release = status.observedGeneration == obj.metadata.generation and status.release or {}
          if release.stage ~= "Canary" then
            error("there is nothing to promote: the current spec has no canary or preview running", 0)
          end
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["app.nebula.io/promote"] = release.revision .. "/" .. (release.step or 0)
          return obj
      - name: promote-full
        action.lua: |
          local status = obj.status or {}
          local release = status.observedGeneration == obj.metadata.generation and status.release or {}
          local gated = {Waiting = true, Hook = true, Verify = true, Canary = true}
          if not gated[release.stage or ""] then
            error("there is nothing to promote: no release of the current spec has a step or a freeze ahead", 0)
          end
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["app.nebula.io/promote"] = release.revision .. "/full"
          return obj
      - name: abort
        action.lua: |
          local status = obj.status or {}
          local release = status.observedGeneration == obj.metadata.generation and status.release or {}
          local back = release.goodRevision ~= nil
          local abortable = {Waiting = true, Hook = true, Canary = true, Verify = back, Promoting = back}
          if not abortable[release.stage or ""] then
            error("there is nothing to abort: no release of the current spec is under way, or it has no good revision to go back to", 0)
          end
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["app.nebula.io/abort"] = release.revision
          return obj
      - name: retry
        action.lua: |
          local os = require("os")
          local status = obj.status or {}
          local release = status.observedGeneration == obj.metadata.generation and status.release or {}
          if release.stage ~= "Failed" and release.stage ~= "PostDeploy" then
            error("there is nothing to retry: the release of the current spec has not failed", 0)
          end
          obj.metadata.annotations = obj.metadata.annotations or {}
          obj.metadata.annotations["app.nebula.io/retry"] = os.date("!%Y-%m-%dT%H:%M:%SZ")
          return obj
      - name: restart
        action.lua: |
          local os = require("os")
          if obj.spec.paused == true or (obj.spec.cronJob ~= nil and #(obj.spec.processes or {}) == 0) then
            error("there is nothing to restart: the app is paused, or only runs on a schedule", 0)
          end
          obj.metadata.annotations = obj.metadata.annotations or {}
          -- As wide as the times that the plugin writes, so that the later one is the greater string.
          obj.metadata.annotations["app.nebula.io/restart"] = os.date("!%Y-%m-%dT%H:%M:%S.000000000Z")
          return obj
